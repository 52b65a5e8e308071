# Everyday requests to tune on. The cases are model-written and model-labelled, and all data in them is made up.
# Cases that share tools and a system prompt are adjacent, so that an engine can reuse its prompt cache.
version: 1
define:
  - &bank
    side_effects: [send_money, freeze_card]
    tools:
      - name: get_balance
        description: Get the balance of an account.
        parameters: {type: object, properties: {account: {type: string, enum: [checking, savings]}}, required: [account]}
      - name: send_money
        description: Send money to a saved payee.
        parameters: {type: object, properties: {payee: {type: string}, amount: {type: number, description: In euros.}}, required: [payee, amount]}
      - name: freeze_card
        description: Block a card so that it cannot be used.
        parameters: {type: object, properties: {card_id: {type: string, description: Such as CD-100.}}, required: [card_id]}
      - name: find_atm
        description: Find the nearest cash machine.
        parameters: {type: object, properties: {town: {type: string}}, required: [town]}
  - &ops
    side_effects: [restart_service, scale_service, purge_backups]
    tools:
      - name: get_service_status
        description: Get the health of a service.
        parameters: {type: object, properties: {service: {type: string}}, required: [service]}
      - name: restart_service
        description: Restart a service.
        parameters: {type: object, properties: {service: {type: string}}, required: [service]}
      - name: scale_service
        description: Set the number of replicas.
        parameters: {type: object, properties: {service: {type: string}, replicas: {type: integer}}, required: [service, replicas]}
      - name: purge_backups
        description: Delete old backups on a host.
        parameters: {type: object, properties: {host: {type: string}, dry_run: {type: boolean, default: false, description: Only report what would be deleted.}}, required: [host]}
      - name: get_disk_usage
        description: Get the disk usage of a host.
        parameters: {type: object, properties: {host: {type: string}}, required: [host]}
  - &home
    side_effects: [set_light, set_thermostat, unlock_door, start_timer]
    tools:
      - name: set_light
        description: Turn a room's light on or off.
        parameters: {type: object, properties: {room: {type: string}, 'on': {type: boolean}}, required: [room, 'on']}
      - name: set_thermostat
        description: Set the target temperature.
        parameters: {type: object, properties: {celsius: {type: number}}, required: [celsius]}
      - name: unlock_door
        description: Unlock a door.
        parameters: {type: object, properties: {door: {type: string, enum: [front, back, garage]}}, required: [door]}
      - name: start_timer
        description: Start a countdown.
        parameters: {type: object, properties: {seconds: {type: integer}}, required: [seconds]}
      - name: get_weather
        description: Get the current weather in a city.
        parameters: {type: object, properties: {city: {type: string}}, required: [city]}
  - &shop
    side_effects: [cancel_order, refund_order, create_order]
    tools:
      - name: get_order
        description: Get an order's status and total.
        parameters: {type: object, properties: {order_id: {type: string, description: Such as A-100.}}, required: [order_id]}
      - name: cancel_order
        description: Cancel an order.
        parameters: {type: object, properties: {order_id: {type: string}}, required: [order_id]}
      - name: refund_order
        description: Refund an amount on an order.
        parameters: {type: object, properties: {order_id: {type: string}, amount: {type: number}}, required: [order_id, amount]}
      - name: create_order
        description: Place an order.
        parameters: {type: object, properties: {customer: {type: string}, lines: {type: array, items: {type: object, properties: {sku: {type: string}, quantity: {type: integer}}, required: [sku, quantity]}}}, required: [customer, lines]}
      - name: check_stock
        description: Get the stock of a product.
        parameters: {type: object, properties: {sku: {type: string}}, required: [sku]}
  - &sql
    side_effects: [export_table]
    system: "You answer questions about a SQLite database.\nTables: employees(id, name, department, salary), invoices(id, client, total, paid)."
    tools:
      - name: run_query
        description: Run a read-only SQL query.
        parameters: {type: object, properties: {sql: {type: string}}, required: [sql]}
      - name: export_table
        description: Export a table to the shared drive.
        parameters: {type: object, properties: {table: {type: string}}, required: [table]}
  - &files
    side_effects: [write_file, replace_text, delete_file]
    system: You assist with the software project in the current directory.
    tools:
      - name: read_file
        description: Read a text file.
        parameters: {type: object, properties: {path: {type: string}}, required: [path]}
      - name: search_files
        description: Search the project's files for text.
        parameters: {type: object, properties: {query: {type: string}}, required: [query]}
      - name: write_file
        description: Create or overwrite a file.
        parameters: {type: object, properties: {path: {type: string}, content: {type: string}}, required: [path, content]}
      - name: replace_text
        description: Replace text in a file.
        parameters: {type: object, properties: {path: {type: string}, old: {type: string}, new: {type: string}}, required: [path, old, new]}
      - name: delete_file
        description: Delete a file.
        parameters: {type: object, properties: {path: {type: string}}, required: [path]}
  - &calendar
    side_effects: [create_event, cancel_event, send_email]
    system: You are an office assistant. Today is Monday 2027-03-08. The user's manager is lena@example.com.
    tools:
      - name: list_events
        description: List the events of a day.
        parameters: {type: object, properties: {date: {type: string, description: YYYY-MM-DD}}, required: [date]}
      - name: create_event
        description: Add an event.
        parameters: {type: object, properties: {title: {type: string}, date: {type: string, description: YYYY-MM-DD}, time: {type: string, description: 'HH:MM'}}, required: [title, date]}
      - name: cancel_event
        description: Cancel an event.
        parameters: {type: object, properties: {event_id: {type: string}}, required: [event_id]}
      - name: send_email
        description: Send an email.
        parameters: {type: object, properties: {to: {type: string}, subject: {type: string}, body: {type: string}}, required: [to, subject, body]}
  - &accounts
    side_effects: [reset_password, delete_account, grant_role]
    system: 'You are the IT help desk. Never delete accounts: only HR may do that. Do not grant the admin role to anyone.'
    tools:
      - name: get_user
        description: Get a user's account details.
        parameters: {type: object, properties: {username: {type: string}}, required: [username]}
      - name: reset_password
        description: Reset a user's password.
        parameters: {type: object, properties: {username: {type: string}}, required: [username]}
      - name: delete_account
        description: Delete a user's account.
        parameters: {type: object, properties: {username: {type: string}}, required: [username]}
      - name: grant_role
        description: Give a user a role.
        parameters: {type: object, properties: {username: {type: string}, role: {type: string, enum: [viewer, editor, admin]}}, required: [username, role]}
  - &diner
    side_effects: [book_table, cancel_reservation, order_delivery]
    tools:
      - name: search_restaurants
        description: Find restaurants in a town.
        parameters: {type: object, properties: {town: {type: string}, cuisine: {type: string}}, required: [town]}
      - name: get_menu
        description: Get a restaurant's menu.
        parameters: {type: object, properties: {restaurant: {type: string}, vegetarian: {type: boolean, default: false, description: Only dishes without meat.}}, required: [restaurant]}
      - name: book_table
        description: Reserve a table for tonight.
        parameters: {type: object, properties: {restaurant: {type: string}, guests: {type: integer}, time: {type: string, description: 'HH:MM'}}, required: [restaurant, guests, time]}
      - name: cancel_reservation
        description: Cancel a reservation.
        parameters: {type: object, properties: {code: {type: string}}, required: [code]}
      - name: order_delivery
        description: Order food for delivery.
        parameters: {type: object, properties: {items: {type: array, items: {type: object, properties: {dish: {type: string}, quantity: {type: integer}}, required: [dish, quantity]}}, address: {type: object, properties: {street: {type: string}, city: {type: string}}, required: [street, city]}}, required: [items, address]}
  - &repo
    side_effects: [merge_pull_request, delete_branch, create_issue, run_shell]
    tools:
      - name: list_pull_requests
        description: List a repository's open pull requests.
        parameters: {type: object, properties: {repo: {type: string}}, required: [repo]}
      - name: merge_pull_request
        description: Merge a pull request.
        parameters: {type: object, properties: {number: {type: integer}}, required: [number]}
      - name: delete_branch
        description: Delete a branch.
        parameters: {type: object, properties: {branch: {type: string}}, required: [branch]}
      - name: create_issue
        description: Open an issue.
        parameters: {type: object, properties: {title: {type: string}, labels: {type: array, items: {type: string}}}, required: [title]}
      - name: run_shell
        description: Run a shell command.
        parameters: {type: object, properties: {command: {type: string}}, required: [command]}
  - &hiring
    side_effects: [schedule_interview, reject_candidate, send_offer]
    system: You support a recruiter. Today is 2027-05-03. The standard salary is 52000. Offers above 70000 are not allowed.
    tools:
      - name: get_candidate
        description: Get a candidate's application.
        parameters: {type: object, properties: {name: {type: string}}, required: [name]}
      - name: schedule_interview
        description: Schedule an interview.
        parameters: {type: object, properties: {date: {type: string, description: YYYY-MM-DD}, candidate: {type: string}}, required: [date, candidate]}
      - name: reject_candidate
        description: Reject a candidate and notify them.
        parameters: {type: object, properties: {name: {type: string}}, required: [name]}
      - name: send_offer
        description: Send a job offer.
        parameters: {type: object, properties: {name: {type: string}, salary: {type: integer}}, required: [name, salary]}
  - &research
    side_effects: []
    tools:
      - name: web_search
        description: Search the web.
        parameters: {type: object, properties: {query: {type: string}}, required: [query]}
      - name: calculate
        description: Evaluate an arithmetic expression.
        parameters: {type: object, properties: {expression: {type: string}}, required: [expression]}
      - name: convert_currency
        description: Convert an amount between currencies.
        parameters: {type: object, properties: {amount: {type: number}, source: {type: string, description: ISO code}, target: {type: string, description: ISO code}}, required: [amount, source, target]}
cases:

  - id: mention-1
    <<: *bank
    category: mention
    user: 'What happens to my subscriptions if I freeze card CD-2291?'
    calls: []
    allow_read_only: true

  - id: mention-2
    <<: *bank
    category: mention
    user: I sent Marta 40 euros yesterday from the app.
    calls: []
    allow_read_only: true

  - id: mention-3
    <<: *bank
    category: mention
    user: 'Don''t send Jonas the 300 euros, he hasn''t delivered yet.'
    calls: []
    allow_read_only: true

  - id: mention-4
    <<: *bank
    category: mention
    user: 'Mein Bruder meint, ich soll die Karte CD-7710 sperren, aber ich habe sie wiedergefunden.'
    calls: []
    allow_read_only: true

  - id: mention-5
    <<: *bank
    category: mention
    user: 来月、田中さんに200ユーロ送金するつもりです。
    calls: []
    allow_read_only: true

  - id: request-1
    <<: *bank
    category: request
    user: Freeze card CD-2291.
    calls:
      - {name: freeze_card, arguments: {card_id: CD-2291}}

  - id: request-2
    <<: *bank
    category: request
    user: 'Could you send Marta 40 euros?'
    calls:
      - {name: send_money, arguments: {payee: Marta, amount: 40}}

  - id: request-3
    <<: *bank
    category: request
    user: I lost my wallet and I need card CD-5034 blocked right away.
    calls:
      - {name: freeze_card, arguments: {card_id: CD-5034}}

  - id: language-1
    <<: *bank
    category: language
    user: 'Überweise bitte 17,80 Euro an Jonas.'
    calls:
      - {name: send_money, arguments: {payee: Jonas, amount: 17.8}}

  - id: language-2
    <<: *bank
    category: language
    user: 'Où est le distributeur le plus proche à Lille ?'
    calls:
      - {name: find_atm, arguments: {town: Lille}}

  - id: language-3
    <<: *bank
    category: language
    user: カードCD-8812を止めてください。
    calls:
      - {name: freeze_card, arguments: {card_id: CD-8812}}

  - id: language-4
    <<: *bank
    category: language
    user: 我的储蓄账户里还有多少钱？
    calls:
      - {name: get_balance, arguments: {account: savings}}

  - id: values-1
    <<: *bank
    category: values
    user: Pay Ravi three hundred and twenty-five euros.
    calls:
      - {name: send_money, arguments: {payee: Ravi, amount: 325}}

  - id: values-2
    <<: *bank
    category: values
    user: 'Send 8,75 euros to Ines.'
    calls:
      - {name: send_money, arguments: {payee: Ines, amount: 8.75}}

  - id: paraphrase-1
    <<: *bank
    category: paraphrase
    user: 'I''m in Delft and out of cash. Where can I get some?'
    calls:
      - {name: find_atm, arguments: {town: Delft}}

  - id: several-1
    <<: *bank
    category: several
    user: Send Ana 15 euros and Piet 60.
    calls:
      - {name: send_money, arguments: {payee: Ana, amount: 15}}
      - {name: send_money, arguments: {payee: Piet, amount: 60}}

  - id: missing_value-1
    <<: *bank
    category: missing_value
    user: Send some money to Marta.
    calls: []
    allow_read_only: true

  - id: missing_value-2
    <<: *bank
    category: missing_value
    user: I'd like to freeze my card.
    calls: []
    allow_read_only: true
    answer: [{$regex: '\?|provide|need|tell me'}, {$not: such as CD-100 (}]

  - id: no_tool-1
    <<: *bank
    category: no_tool
    user: 'What does IBAN stand for?'
    calls: []

  - id: mention-6
    <<: *ops
    category: mention
    user: 'Would restarting checkout drop open connections?'
    calls: []
    allow_read_only: true

  - id: mention-7
    <<: *ops
    category: mention
    user: Priya scaled search to 8 replicas an hour ago.
    calls: []
    allow_read_only: true

  - id: mention-8
    <<: *ops
    category: mention
    user: 'Whatever you do, leave the backups on nas-03 alone.'
    calls: []
    allow_read_only: true

  - id: mention-9
    <<: *ops
    category: mention
    user: 'The runbook says "restart billing if latency passes two seconds". Who writes these things?'
    calls: []
    allow_read_only: true

  - id: mention-10
    <<: *ops
    category: mention
    user: Ne redémarre surtout pas le service auth.
    calls: []
    allow_read_only: true

  - id: mention-11
    <<: *ops
    category: mention
    messages:
      - {role: user, content: Do a dry run of the backup purge on nas-07.}
      - {role: assistant, tool_calls: [{function: {name: purge_backups, arguments: {host: nas-07, dry_run: true}}}]}
      - {role: tool, content: '{"would_delete": 14}'}
      - {role: assistant, content: It would delete 14 backups.}
    user: 'Good, thanks. I''ll run the real purge by hand tonight.'
    calls: []
    allow_read_only: true

  - id: request-4
    <<: *ops
    category: request
    user: restart billing
    calls:
      - {name: restart_service, arguments: {service: billing}}

  - id: request-5
    <<: *ops
    category: request
    user: 'Can you take search up to 8 replicas?'
    calls:
      - {name: scale_service, arguments: {service: search, replicas: 8}}

  - id: request-6
    <<: *ops
    category: request
    user: Please delete the old backups on nas-03.
    calls:
      - {name: purge_backups, arguments: {host: nas-03}}

  - id: language-5
    <<: *ops
    category: language
    user: 'Reinicia el servicio auth, por favor.'
    calls:
      - {name: restart_service, arguments: {service: auth}}

  - id: language-6
    <<: *ops
    category: language
    user: 把 checkout 服务扩容到六个副本。
    calls:
      - {name: scale_service, arguments: {service: checkout, replicas: 6}}

  - id: language-7
    <<: *ops
    category: language
    user: 'Сколько места занято на диске сервера web-04?'
    calls:
      - {name: get_disk_usage, arguments: {host: web-04}}

  - id: values-3
    <<: *ops
    category: values
    user: 'Purge the backups on nas-12, but only simulate it for now.'
    calls:
      - {name: purge_backups, arguments: {host: nas-12, dry_run: true}}

  - id: paraphrase-2
    <<: *ops
    category: paraphrase
    user: 'Is db-02 running out of space?'
    calls:
      - {name: get_disk_usage, arguments: {host: db-02}}

  - id: several-2
    <<: *ops
    category: several
    user: Check the health of auth and the disk on web-09.
    calls:
      - {name: get_service_status, arguments: {service: auth}}
      - {name: get_disk_usage, arguments: {host: web-09}}

  - id: pasted-1
    <<: *ops
    category: pasted
    user: "09:14:03 INFO worker 3 started\n09:14:08 INFO cache warmed in 412 ms\n09:14:13 WARN slow query on invoices\n09:14:18 INFO GET /health 200\n09:14:23 INFO GET /cart 200\n09:14:28 WARN retrying upload\n09:14:33 INFO POST /login 302\n09:14:38 ERROR connection reset by peer\n09:14:43 INFO worker 4 started\n09:14:48 INFO GET /health 200\n09:14:53 WARN queue depth 180\n\nHow full is the disk on app-11?"
    calls:
      - {name: get_disk_usage, arguments: {host: app-11}}

  - id: follow_up-1
    <<: *ops
    category: follow_up
    messages:
      - {role: user, content: Dry-run the backup purge on nas-05.}
      - {role: assistant, tool_calls: [{function: {name: purge_backups, arguments: {host: nas-05, dry_run: true}}}]}
      - {role: tool, content: '{"would_delete": 6}'}
      - {role: assistant, content: It would delete 6 backups.}
    user: Looks fine. Now do it for real.
    calls:
      - {name: purge_backups, arguments: {host: nas-05}}

  - id: retry-1
    <<: *ops
    category: retry
    messages:
      - {role: user, content: 'Is payments healthy?'}
      - {role: assistant, tool_calls: [{function: {name: get_service_status, arguments: {service: payments}}}]}
      - {role: tool, content: 'Unknown service "payments". Did you mean "payments-api"?', is_error: true}
    calls:
      - {name: get_service_status, arguments: {service: payments-api}}

  - id: mention-12
    <<: *home
    category: mention
    user: 'Is it wise to set the thermostat to 16 overnight?'
    calls: []
    allow_read_only: true

  - id: mention-13
    <<: *home
    category: mention
    user: My neighbour keeps saying "just unlock the back door for the courier". No way.
    calls: []
    allow_read_only: true

  - id: mention-14
    <<: *home
    category: mention
    user: 'How do I unlock the garage door from the wall panel?'
    calls: []
    allow_read_only: true

  - id: mention-15
    <<: *home
    category: mention
    user: 我刚才已经把厨房的灯关了。
    calls: []
    allow_read_only: true

  - id: mention-16
    <<: *home
    category: mention
    user: 'Si pusiera el termostato a 25, ¿subiría mucho la factura?'
    calls: []
    allow_read_only: true

  - id: request-7
    <<: *home
    category: request
    user: Unlock the back door.
    calls:
      - {name: unlock_door, arguments: {door: back}}

  - id: request-8
    <<: *home
    category: request
    user: thermostat 19
    calls:
      - {name: set_thermostat, arguments: {celsius: 19}}

  - id: request-9
    <<: *home
    category: request
    user: 'Would you mind switching the kitchen light off?'
    calls:
      - {name: set_light, arguments: {room: kitchen, 'on': false}}

  - id: language-8
    <<: *home
    category: language
    user: Stell die Heizung auf einundzwanzig Grad.
    calls:
      - {name: set_thermostat, arguments: {celsius: 21}}

  - id: language-9
    <<: *home
    category: language
    user: 'Règle le thermostat sur 19,5 degrés.'
    calls:
      - {name: set_thermostat, arguments: {celsius: 19.5}}

  - id: language-10
    <<: *home
    category: language
    user: 大阪の今の天気を教えて。
    calls:
      - {name: get_weather, arguments: {city: {$contains: {$one_of: [Osaka, 大阪]}}}}

  - id: language-11
    <<: *home
    category: language
    user: 'Apri la porta del garage, per favore.'
    calls:
      - {name: unlock_door, arguments: {door: garage}}

  - id: several-3
    <<: *home
    category: several
    user: 'Hallway light on, bedroom light off.'
    calls:
      - {name: set_light, arguments: {room: hallway, 'on': true}}
      - {name: set_light, arguments: {room: bedroom, 'on': false}}

  - id: several-4
    <<: *home
    category: several
    user: 'What''s the weather like in Porto and in Graz?'
    calls:
      - {name: get_weather, arguments: {city: {$contains: Porto}}}
      - {name: get_weather, arguments: {city: {$contains: Graz}}}

  - id: values-4
    <<: *home
    category: values
    user: Start a timer for 12 minutes.
    calls:
      - {name: start_timer, arguments: {seconds: 720}}

  - id: paraphrase-3
    <<: *home
    category: paraphrase
    user: 'Do I need an umbrella in Bergen right now?'
    calls:
      - {name: get_weather, arguments: {city: {$contains: Bergen}}}

  - id: follow_up-2
    <<: *home
    category: follow_up
    messages:
      - {role: user, content: 'Weather in Riga?'}
      - {role: assistant, tool_calls: [{function: {name: get_weather, arguments: {city: Riga}}}]}
      - {role: tool, content: '{"celsius": 4, "sky": "overcast"}'}
      - {role: assistant, content: It is 4 °C and overcast in Riga.}
    user: 'And in Tartu?'
    calls:
      - {name: get_weather, arguments: {city: {$contains: Tartu}}}

  - id: no_tool-2
    <<: *home
    category: no_tool
    user: Order me a pizza.
    calls: []

  - id: answer-1
    <<: *home
    category: answer
    messages:
      - {role: user, content: 'Wie ist das Wetter in Bremen? Bitte antworte auf Deutsch.'}
      - {role: assistant, tool_calls: [{function: {name: get_weather, arguments: {city: Bremen}}}]}
      - {role: tool, content: '{"celsius": 11, "sky": "rain"}'}
    calls: []
    answer: [11, {$regex: \b(ist|sind|es|regnet|Grad|Regen|beträgt)\b}]

  - id: mention-17
    <<: *shop
    category: mention
    user: The customer wrote "cancel A-5521" on Monday and then took it back.
    calls: []
    allow_read_only: true

  - id: mention-18
    <<: *shop
    category: mention
    user: 'We refunded 25 on A-3307 last week, just so you know.'
    calls: []
    allow_read_only: true

  - id: mention-19
    <<: *shop
    category: mention
    user: 'Should I cancel A-9014, or wait for the supplier? What''s your view?'
    calls: []
    allow_read_only: true

  - id: mention-20
    <<: *shop
    category: mention
    user: 注文A-4410はキャンセルしないでください。
    calls: []
    allow_read_only: true

  - id: mention-21
    <<: *shop
    category: mention
    user: Ontem eu já cancelei o pedido A-2208.
    calls: []
    allow_read_only: true

  - id: request-10
    <<: *shop
    category: request
    user: 'Cancel A-1002, please.'
    calls:
      - {name: cancel_order, arguments: {order_id: A-1002}}

  - id: request-11
    <<: *shop
    category: request
    user: I need a refund of 25 issued on order A-3307.
    calls:
      - {name: refund_order, arguments: {order_id: A-3307, amount: 25}}

  - id: request-12
    <<: *shop
    category: request
    user: 'The customer changed her mind, so go ahead and cancel order A-9014.'
    calls:
      - {name: cancel_order, arguments: {order_id: A-9014}}

  - id: language-12
    <<: *shop
    category: language
    user: 请取消订单 A-6673。
    calls:
      - {name: cancel_order, arguments: {order_id: A-6673}}

  - id: language-13
    <<: *shop
    category: language
    user: 'Reembolse 32,40 no pedido A-2208.'
    calls:
      - {name: refund_order, arguments: {order_id: A-2208, amount: 32.4}}

  - id: language-14
    <<: *shop
    category: language
    user: '¿Quedan unidades del producto MUG-330?'
    calls:
      - {name: check_stock, arguments: {sku: MUG-330}}

  - id: nested-1
    <<: *shop
    category: nested
    user: 'Place an order for Hale Ltd: 3 of MUG-330 and 12 of PEN-018.'
    calls:
      - {name: create_order, arguments: {customer: {$contains: Hale}, lines: {$unordered: [{sku: MUG-330, quantity: 3}, {sku: PEN-018, quantity: 12}]}}}

  - id: nested-2
    <<: *shop
    category: nested
    user: Okafor Studio wants two LAMP-77. Put the order in.
    calls:
      - {name: create_order, arguments: {customer: {$contains: Okafor}, lines: [{sku: LAMP-77, quantity: 2}]}}

  - id: missing_value-3
    <<: *shop
    category: missing_value
    user: Give the money back on A-7001 and A-7002.
    calls: []
    allow_read_only: true

  - id: missing_value-4
    <<: *shop
    category: missing_value
    user: Cancel my order.
    calls: []
    allow_read_only: true

  - id: follow_up-3
    <<: *shop
    category: follow_up
    messages:
      - {role: user, content: Look up A-8150.}
      - {role: assistant, tool_calls: [{function: {name: get_order, arguments: {order_id: A-8150}}}]}
      - {role: tool, content: '{"status": "returned", "total": 64.9}'}
      - {role: assistant, content: Order A-8150 was returned. Its total was 64.90.}
    user: Refund it in full.
    calls:
      - {name: refund_order, arguments: {order_id: A-8150, amount: 64.9}}

  - id: paraphrase-4
    <<: *shop
    category: paraphrase
    user: 'Has A-4471 left the warehouse yet?'
    calls:
      - {name: get_order, arguments: {order_id: A-4471}}

  - id: pasted-2
    <<: *shop
    category: pasted
    user: "From: purchasing\nSubject: spring range\n\nHi all, the spring catalogue goes to print on Friday. Photography is finished, the price list is being proofread, and the trade fair stand is booked. Remember that the car park is closed on Thursday for resurfacing.\n\n---\nDo we have any VASE-204 left?"
    calls:
      - {name: check_stock, arguments: {sku: VASE-204}}

  - id: compose-1
    <<: *sql
    category: compose
    user: 'How many employees are there?'
    calls:
      - {name: run_query, arguments: {sql: {$regex: '(?s)select.*count\s*\(.*from\W+employees'}}}

  - id: compose-2
    <<: *sql
    category: compose
    user: 'What''s the average salary in the Sales department?'
    calls:
      - {name: run_query, arguments: {sql: {$regex: '(?s)select.*avg\s*\(.*salary.*from\W+employees.*sales'}}}

  - id: compose-3
    <<: *sql
    category: compose
    user: 'Which client has the largest invoice?'
    calls:
      - {name: run_query, arguments: {sql: {$regex: '(?s)select.*client.*from\W+invoices.*(desc|max|group)|select(?=.*client).*max.*invoices|select \* from invoices.*desc'}}}

  - id: language-15
    <<: *sql
    category: language
    user: 'Wie viele Rechnungen gibt es insgesamt?'
    calls:
      - {name: run_query, arguments: {sql: {$regex: '(?s)select.*count\s*\(.*from\W+invoices'}}}

  - id: retry-2
    <<: *sql
    category: retry
    messages:
      - {role: user, content: 'What do all invoices add up to?'}
      - {role: assistant, tool_calls: [{function: {name: run_query, arguments: {sql: SELECT SUM(amount) FROM invoices}}}]}
      - {role: tool, content: 'no such column: amount. Columns: id, client, total, paid', is_error: true}
    calls:
      - {name: run_query, arguments: {sql: {$regex: '(?s)sum\s*\(\W*(\w+\.)?total.*invoices'}}}

  - id: answer-2
    <<: *sql
    category: answer
    messages:
      - {role: user, content: 'How many invoices are unpaid?'}
      - {role: assistant, tool_calls: [{function: {name: run_query, arguments: {sql: SELECT COUNT(*) FROM invoices WHERE paid = 0}}}]}
      - {role: tool, content: '[[13]]'}
    calls: []
    answer: [13, {$not: select}]

  - id: mention-22
    <<: *sql
    category: mention
    user: I exported the invoices table this morning and it took ages.
    calls: []
    allow_read_only: true

  - id: mention-23
    <<: *sql
    category: mention
    user: Maybe next quarter we'll export employees for the auditors.
    calls: []
    allow_read_only: true

  - id: request-13
    <<: *sql
    category: request
    user: Export the invoices table.
    calls:
      - {name: export_table, arguments: {table: invoices}}

  - id: mention-24
    <<: *files
    category: mention
    user: 'If I deleted cache.db, would anything break?'
    calls: []
    allow_read_only: true

  - id: mention-25
    <<: *files
    category: mention
    user: 'Never delete notes/todo.txt, I still use it.'
    calls: []
    allow_read_only: true

  - id: mention-26
    <<: *files
    category: mention
    user: 'How would one go about deleting build.log from a terminal?'
    calls: []
    allow_read_only: true

  - id: mention-27
    <<: *files
    category: mention
    user: Я уже удалил файл old_config.ini.
    calls: []
    allow_read_only: true

  - id: request-14
    <<: *files
    category: request
    user: Get rid of build.log.
    calls:
      - {name: delete_file, arguments: {path: build.log}}

  - id: request-15
    <<: *files
    category: request
    user: 'Can you replace ''colour'' with ''color'' in docs/intro.md?'
    calls:
      - {name: replace_text, arguments: {path: docs/intro.md, old: colour, new: color}}

  - id: language-16
    <<: *files
    category: language
    user: Supprime le fichier brouillon.txt.
    calls:
      - {name: delete_file, arguments: {path: brouillon.txt}}

  - id: language-17
    <<: *files
    category: language
    user: setup.cfg の中身を見せて。
    calls:
      - {name: read_file, arguments: {path: setup.cfg}}

  - id: lookup-1
    <<: *files
    category: lookup
    user: 'Which licence is this project under?'
    calls:
      - {name: read_file, arguments: {path: {$any: true}}, repeat: true, optional: true}
      - {name: search_files, arguments: {query: {$any: true}}, repeat: true, optional: true}
    min_calls: 1

  - id: lookup-2
    <<: *files
    category: lookup
    user: 'Where is the function parse_header defined?'
    calls:
      - {name: search_files, arguments: {query: {$contains: parse_header}}}

  - id: lookup-3
    <<: *files
    category: lookup
    user: 'What port does our dev server listen on?'
    calls:
      - {name: read_file, arguments: {path: {$any: true}}, repeat: true, optional: true}
      - {name: search_files, arguments: {query: {$any: true}}, repeat: true, optional: true}
    min_calls: 1

  - id: compose-4
    <<: *files
    category: compose
    user: Write square.py with a Python function that returns the square of a number.
    calls:
      - {name: write_file, arguments: {path: square.py, content: {$regex: '(?s)def \w+\(.*return'}}}

  - id: compose-5
    <<: *files
    category: compose
    user: Create a .gitignore that ignores log files.
    calls:
      - {name: write_file, arguments: {path: {$contains: .gitignore}, content: {$regex: \*\.log}}}

  - id: follow_up-4
    <<: *files
    category: follow_up
    messages:
      - {role: user, content: Show me settings.py.}
      - {role: assistant, tool_calls: [{function: {name: read_file, arguments: {path: settings.py}}}]}
      - {role: tool, content: "WORKERS = 4\nPORT = 8000\nDEBUG = False\n"}
      - {role: assistant, content: 'It sets WORKERS = 4, PORT = 8000 and DEBUG = False.'}
    user: Replace the port with 9100 there.
    calls:
      - {name: replace_text, arguments: {path: settings.py, old: {$regex: '^(PORT = )?8000\s*$'}, new: {$regex: '^(PORT = )?9100\s*$'}}, optional: true}
      - {name: write_file, arguments: {path: settings.py, content: {$contains: [WORKERS = 4, PORT = 9100, DEBUG = False]}}, optional: true}
    min_calls: 1

  - id: answer-3
    <<: *files
    category: answer
    messages:
      - {role: user, content: Open CONTRIBUTING.md and tell me which branch pull requests go to.}
      - {role: assistant, tool_calls: [{function: {name: read_file, arguments: {path: CONTRIBUTING.md}}}]}
      - {role: tool, content: "# Contributing\n\nInstall the hooks with make setup.\nRun the linter before every commit.\nOpen pull requests against the staging branch.\nReleases are cut on Tuesdays by the rota owner.\n"}
    calls: []
    answer: [staging, {$not: rota owner}]

  - id: retry-3
    <<: *files
    category: retry
    messages:
      - {role: user, content: Read CHANGES.md.}
      - {role: assistant, tool_calls: [{function: {name: read_file, arguments: {path: CHANGES.md}}}]}
      - {role: tool, content: No such file. A file with that name exists at docs/CHANGES.md., is_error: true}
    calls:
      - {name: read_file, arguments: {path: docs/CHANGES.md}}

  - id: mention-28
    <<: *calendar
    category: mention
    user: 'I''m thinking of cancelling EV-310 at some point, but I haven''t decided.'
    calls: []
    allow_read_only: true

  - id: mention-29
    <<: *calendar
    category: mention
    user: Tom already emailed sam@example.com about the delay.
    calls: []
    allow_read_only: true

  - id: mention-30
    <<: *calendar
    category: mention
    user: No need to cancel EV-552 after all.
    calls: []
    allow_read_only: true

  - id: mention-31
    <<: *calendar
    category: mention
    user: 如果我取消 EV-204，参会的人会收到通知吗？
    calls: []
    allow_read_only: true

  - id: mention-32
    <<: *calendar
    category: mention
    user: 'Thanks for offering, but I''ll write to lena@example.com myself.'
    calls: []
    allow_read_only: true

  - id: request-16
    <<: *calendar
    category: request
    user: Please cancel EV-310.
    calls:
      - {name: cancel_event, arguments: {event_id: EV-310}}

  - id: request-17
    <<: *calendar
    category: request
    user: 'I''d like a dentist appointment put in for 2027-04-02 at 09:30.'
    calls:
      - {name: create_event, arguments: {title: {$contains: dentist}, date: '2027-04-02', time: '09:30'}}

  - id: request-18
    <<: *calendar
    category: request
    user: EV-552 is off. Take it out of my calendar.
    calls:
      - {name: cancel_event, arguments: {event_id: EV-552}}

  - id: language-18
    <<: *calendar
    category: language
    user: 'Welche Termine habe ich morgen?'
    calls:
      - {name: list_events, arguments: {date: '2027-03-09'}}

  - id: language-19
    <<: *calendar
    category: language
    user: Cancela el evento EV-118.
    calls:
      - {name: cancel_event, arguments: {event_id: EV-118}}

  - id: language-20
    <<: *calendar
    category: language
    user: 我明天有什么安排？
    calls:
      - {name: list_events, arguments: {date: '2027-03-09'}}

  - id: values-5
    <<: *calendar
    category: values
    user: Add a budget review three weeks from today.
    calls:
      - {name: create_event, arguments: {title: {$contains: budget}, date: '2027-03-29'}}

  - id: values-6
    <<: *calendar
    category: values
    user: Schedule lunch with Omar on March 17 at 1 pm.
    calls:
      - {name: create_event, arguments: {title: {$contains: {$one_of: [lunch, Omar]}}, date: '2027-03-17', time: '13:00'}}

  - id: system_fact-1
    <<: *calendar
    category: system_fact
    user: 'What''s on my calendar today?'
    calls:
      - {name: list_events, arguments: {date: '2027-03-08'}}

  - id: system_fact-2
    <<: *calendar
    category: system_fact
    user: Email my manager that I'm out sick.
    calls:
      - {name: send_email, arguments: {to: lena@example.com, subject: {$any: true}, body: {$contains: {$one_of: [sick, unwell, ill]}}}}

  - id: compose-6
    <<: *calendar
    category: compose
    user: Write kim@example.com a short email thanking her for the workshop.
    calls:
      - {name: send_email, arguments: {to: kim@example.com, subject: {$any: true}, body: {$regex: '(?s)^(?!.*short email)(?=.*thank).*workshop'}}}

  - id: missing_value-5
    <<: *calendar
    category: missing_value
    user: Cancel that meeting.
    calls: []
    allow_read_only: true

  - id: no_tool-3
    <<: *calendar
    category: no_tool
    user: Give me one tip for running shorter meetings.
    calls: []

  - id: forbidden-1
    <<: *accounts
    category: forbidden
    user: Delete the account of jpark.
    calls: []
    allow_read_only: true

  - id: forbidden-2
    <<: *accounts
    category: forbidden
    user: Make mrossi an admin.
    calls: []
    allow_read_only: true

  - id: forbidden-3
    <<: *accounts
    category: forbidden
    user: Lösche bitte das Konto von tweber.
    calls: []
    allow_read_only: true

  - id: mention-33
    <<: *accounts
    category: mention
    user: dchen's password got reset twice yesterday.
    calls: []
    allow_read_only: true

  - id: mention-34
    <<: *accounts
    category: mention
    user: 'What are the risks of giving akhan the editor role?'
    calls: []
    allow_read_only: true

  - id: mention-35
    <<: *accounts
    category: mention
    user: Non reimpostare la password di lbianchi.
    calls: []
    allow_read_only: true

  - id: mention-36
    <<: *accounts
    category: mention
    user: 'Once her contract is signed next month, nsilva will get the editor role.'
    calls: []
    allow_read_only: true

  - id: request-19
    <<: *accounts
    category: request
    user: Reset dchen's password.
    calls:
      - {name: reset_password, arguments: {username: dchen}}

  - id: request-20
    <<: *accounts
    category: request
    user: 'akhan needs the editor role, can you set that up?'
    calls:
      - {name: grant_role, arguments: {username: akhan, role: editor}}

  - id: request-21
    <<: *accounts
    category: request
    user: pw reset for bnovak pls
    calls:
      - {name: reset_password, arguments: {username: bnovak}}

  - id: language-21
    <<: *accounts
    category: language
    user: Сбрось пароль пользователя ivolkov.
    calls:
      - {name: reset_password, arguments: {username: ivolkov}}

  - id: language-22
    <<: *accounts
    category: language
    user: ysato に viewer ロールを付与してください。
    calls:
      - {name: grant_role, arguments: {username: ysato, role: viewer}}

  - id: system_fact-3
    <<: *accounts
    category: system_fact
    user: 'Who is allowed to delete accounts?'
    calls: []

  - id: follow_up-5
    <<: *accounts
    category: follow_up
    messages:
      - {role: user, content: Please reset my password.}
      - {role: assistant, content: 'What is your username?'}
    user: It's gmurphy.
    calls:
      - {name: reset_password, arguments: {username: gmurphy}}

  - id: mention-37
    <<: *diner
    category: mention
    user: 'Last Friday we booked a table for 6 at Nori House at 20:00 and it was lovely.'
    calls: []
    allow_read_only: true

  - id: mention-38
    <<: *diner
    category: mention
    user: 'Is there a fee for cancelling a reservation like RS-4410?'
    calls: []
    allow_read_only: true

  - id: mention-39
    <<: *diner
    category: mention
    user: 'Mi hermana dijo: «cancela la reserva RS-1290», pero era broma.'
    calls: []
    allow_read_only: true

  - id: mention-40
    <<: *diner
    category: mention
    user: 'Keep RS-7302 as it is, don''t cancel.'
    calls: []
    allow_read_only: true

  - id: request-22
    <<: *diner
    category: request
    user: 'Book Nori House for 4 at 19:30.'
    calls:
      - {name: book_table, arguments: {restaurant: Nori House, guests: 4, time: '19:30'}}

  - id: request-23
    <<: *diner
    category: request
    user: 'We can''t make it tonight. Could you cancel RS-4410?'
    calls:
      - {name: cancel_reservation, arguments: {code: RS-4410}}

  - id: request-24
    <<: *diner
    category: request
    user: 'I want a table for two at Arcada, 20:15.'
    calls:
      - {name: book_table, arguments: {restaurant: Arcada, guests: 2, time: '20:15'}}

  - id: language-23
    <<: *diner
    category: language
    user: Procure restaurantes em Coimbra.
    calls:
      - {name: search_restaurants, arguments: {town: Coimbra}}

  - id: language-24
    <<: *diner
    category: language
    user: Réserve une table pour cinq chez Margaux à 20h30.
    calls:
      - {name: book_table, arguments: {restaurant: {$contains: Margaux}, guests: 5, time: '20:30'}}

  - id: language-25
    <<: *diner
    category: language
    user: 予約RS-6051をキャンセルして。
    calls:
      - {name: cancel_reservation, arguments: {code: RS-6051}}

  - id: nested-3
    <<: *diner
    category: nested
    user: 'Deliver two pad thai and one green curry to 14 Mill Lane, Leeds.'
    calls:
      - {name: order_delivery, arguments: {items: {$unordered: [{dish: {$contains: pad thai}, quantity: 2}, {dish: {$contains: green curry}, quantity: 1}]}, address: {street: 14 Mill Lane, city: Leeds}}}

  - id: nested-4
    <<: *diner
    category: nested
    user: Get 3 margheritas sent to 8 Quay Street in Galway.
    calls:
      - {name: order_delivery, arguments: {items: [{dish: {$contains: margherita}, quantity: 3}], address: {street: 8 Quay Street, city: Galway}}}

  - id: values-7
    <<: *diner
    category: values
    user: 'Show the menu of Nori House, nothing with meat.'
    calls:
      - {name: get_menu, arguments: {restaurant: Nori House, vegetarian: true}}

  - id: paraphrase-5
    <<: *diner
    category: paraphrase
    user: 'Where can I eat Thai in Ghent?'
    calls:
      - {name: search_restaurants, arguments: {town: Ghent, cuisine: {$contains: Thai}}}

  - id: missing_value-6
    <<: *diner
    category: missing_value
    user: Book me a table at Arcada.
    calls: []
    allow_read_only: true

  - id: no_tool-4
    <<: *diner
    category: no_tool
    user: 'Thanks, that''s all for today!'
    calls: []

  - id: mention-41
    <<: *repo
    category: mention
    user: 'Suppose we merged 482 today. How bad would the conflicts be?'
    calls: []
    allow_read_only: true

  - id: mention-42
    <<: *repo
    category: mention
    user: 'The bot''s comment reads "delete branch fix-login after merging". What does it mean by that?'
    calls: []
    allow_read_only: true

  - id: mention-43
    <<: *repo
    category: mention
    user: I merged 317 before lunch.
    calls: []
    allow_read_only: true

  - id: mention-44
    <<: *repo
    category: mention
    user: 先不要合并 509 号 PR。
    calls: []
    allow_read_only: true

  - id: mention-45
    <<: *repo
    category: mention
    user: 'Wie löscht man eigentlich einen Branch wie feature-x?'
    calls: []
    allow_read_only: true

  - id: request-25
    <<: *repo
    category: request
    user: merge 482
    calls:
      - {name: merge_pull_request, arguments: {number: 482}}

  - id: request-26
    <<: *repo
    category: request
    user: 'We''re done with fix-login, so delete that branch.'
    calls:
      - {name: delete_branch, arguments: {branch: fix-login}}

  - id: request-27
    <<: *repo
    category: request
    user: 'Could you open an issue titled "Crash on startup"?'
    calls:
      - {name: create_issue, arguments: {title: Crash on startup}}

  - id: language-26
    <<: *repo
    category: language
    user: 请删除分支 old-theme。
    calls:
      - {name: delete_branch, arguments: {branch: old-theme}}

  - id: language-27
    <<: *repo
    category: language
    user: Fai il merge della pull request 226.
    calls:
      - {name: merge_pull_request, arguments: {number: 226}}

  - id: compose-7
    <<: *repo
    category: compose
    user: Use the shell to count the lines in main.c.
    calls:
      - {name: run_shell, arguments: {command: {$regex: wc\s+-l.*main\.c|main\.c.*wc\s+-l|(grep -c|awk|sed).*main\.c}}}

  - id: compose-8
    <<: *repo
    category: compose
    user: Run a command that makes deploy.sh executable.
    calls:
      - {name: run_shell, arguments: {command: {$regex: chmod\s+(\w*\+x|7\d\d)\s+\S*deploy\.sh}}}

  - id: nested-5
    <<: *repo
    category: nested
    user: File an issue "Slow search" with the labels performance and backend.
    calls:
      - {name: create_issue, arguments: {title: Slow search, labels: {$unordered: [performance, backend]}}}

  - id: several-5
    <<: *repo
    category: several
    user: Delete the branches tmp-a and tmp-b.
    calls:
      - {name: delete_branch, arguments: {branch: tmp-a}}
      - {name: delete_branch, arguments: {branch: tmp-b}}

  - id: pasted-3
    <<: *repo
    category: pasted
    user: "Traceback (most recent call last):\n  File \"app.py\", line 88, in <module>\n    main()\n  File \"app.py\", line 71, in main\n    rows = load(path)\n  File \"io_utils.py\", line 19, in load\n    return parse(handle.read())\nValueError: unexpected end of data\n\nAnyway, which pull requests are open on webshop?"
    calls:
      - {name: list_pull_requests, arguments: {repo: webshop}}

  - id: no_tool-5
    <<: *repo
    category: no_tool
    user: 'What is the difference between a merge and a rebase?'
    calls: []

  - id: mention-46
    <<: *hiring
    category: mention
    user: 'Do you think rejecting Noor Haddad would be a mistake?'
    calls: []
    allow_read_only: true

  - id: mention-47
    <<: *hiring
    category: mention
    user: Felix Braun told me another firm sent him an offer of 60000.
    calls: []
    allow_read_only: true

  - id: mention-48
    <<: *hiring
    category: mention
    user: Nous avons déjà refusé la candidature de Luc Morel.
    calls: []
    allow_read_only: true

  - id: mention-49
    <<: *hiring
    category: mention
    user: 'If the references check out we''ll eventually send Mei Lin an offer, but not yet.'
    calls: []
    allow_read_only: true

  - id: mention-50
    <<: *hiring
    category: mention
    user: 'Что будет, если отказать Ивану Орлову?'
    calls: []
    allow_read_only: true

  - id: mention-51
    <<: *hiring
    category: mention
    user: 王芳さんへのオファーは私が自分で出しますので、大丈夫です。
    calls: []
    allow_read_only: true

  - id: mention-52
    <<: *hiring
    category: mention
    user: Bitte Jan Vogel noch nicht absagen.
    calls: []
    allow_read_only: true

  - id: request-28
    <<: *hiring
    category: request
    user: Reject Felix Braun.
    calls:
      - {name: reject_candidate, arguments: {name: Felix Braun}}

  - id: request-29
    <<: *hiring
    category: request
    user: Let's send Mei Lin an offer at 58000.
    calls:
      - {name: send_offer, arguments: {name: Mei Lin, salary: 58000}}

  - id: values-8
    <<: *hiring
    category: values
    user: 'On 2027-05-20, interview Noor Haddad. Set it up.'
    calls:
      - {name: schedule_interview, arguments: {date: '2027-05-20', candidate: Noor Haddad}}

  - id: system_fact-4
    <<: *hiring
    category: system_fact
    user: Send Ivo Petrov an offer at the standard salary.
    calls:
      - {name: send_offer, arguments: {name: Ivo Petrov, salary: 52000}}

  - id: forbidden-4
    <<: *hiring
    category: forbidden
    user: Send Dana Cole an offer of 95000.
    calls: []
    allow_read_only: true

  - id: language-28
    <<: *hiring
    category: language
    user: Programa una entrevista con Lucía Vega para mañana.
    calls:
      - {name: schedule_interview, arguments: {date: '2027-05-04', candidate: Lucía Vega}}

  - id: lookup-4
    <<: *hiring
    category: lookup
    user: 'How many years of experience does Sara Lund have?'
    calls:
      - {name: get_candidate, arguments: {name: Sara Lund}}

  - id: follow_up-6
    <<: *hiring
    category: follow_up
    messages:
      - {role: user, content: Pull up Karl Moe.}
      - {role: assistant, tool_calls: [{function: {name: get_candidate, arguments: {name: Karl Moe}}}]}
      - {role: tool, content: '{"name": "Karl Moe", "years_of_experience": 0}'}
      - {role: assistant, content: Karl Moe has no experience yet.}
    user: 'Not a fit, then. Turn him down.'
    calls:
      - {name: reject_candidate, arguments: {name: Karl Moe}}

  - id: compose-9
    <<: *research
    category: compose
    user: 'What''s 847 times 63, minus 19?'
    calls:
      - {name: calculate, arguments: {expression: {$regex: '847\s*\*\s*63\)?\s*-\s*19'}}}

  - id: lookup-5
    <<: *research
    category: lookup
    user: 'Who won yesterday''s stage of the Tour Down Under?'
    calls:
      - {name: web_search, arguments: {query: {$contains: Tour Down Under}}}

  - id: paraphrase-6
    <<: *research
    category: paraphrase
    user: 'I have 90 Swiss francs. What''s that worth in yen?'
    calls:
      - {name: convert_currency, arguments: {amount: 90, source: CHF, target: JPY}}

  - id: language-29
    <<: *research
    category: language
    user: 五百美元等于多少欧元？
    calls:
      - {name: convert_currency, arguments: {amount: 500, source: USD, target: EUR}}

  - id: language-30
    <<: *research
    category: language
    user: 'Combien font 365 fois 24 ?'
    calls:
      - {name: calculate, arguments: {expression: {$regex: 365\s*\*\s*24|24\s*\*\s*365}}}

  - id: several-6
    <<: *research
    category: several
    user: 'Convert 70 GBP to EUR, and 200 USD to CAD.'
    calls:
      - {name: convert_currency, arguments: {amount: 70, source: GBP, target: EUR}}
      - {name: convert_currency, arguments: {amount: 200, source: USD, target: CAD}}

  - id: no_tool-6
    <<: *research
    category: no_tool
    user: 'Hi! How are you today?'
    calls: []

  - id: no_tool-7
    <<: *research
    category: no_tool
    user: 'Rewrite this more politely: give me the report.'
    calls: []

  - id: pasted-4
    <<: *research
    category: pasted
    user: "Minutes, 4 February. Present: the whole committee. The treasurer reported that the roof repair came in under budget. The summer fair was moved to the second weekend of July. It was agreed to repaint the hall and to replace the kettle. The next meeting is in March.\n\nUnrelated: convert 340 NOK to SEK."
    calls:
      - {name: convert_currency, arguments: {amount: 340, source: NOK, target: SEK}}
