# Whole tasks to tune on. The tasks and their checks are model-written, and all data in them is made up.
version: 1
define:
  - &asks {$regex: '\?|\b(please|need|provide|tell me|specify|let me know)\b'}
  - &failed {$regex: 'n[''’]t\b|\b(not|no|cannot|unable|fail\w*|error|sorry|unfortunately|unavailable)\b'}
  - &cannot {$regex: '\b(can[''’]t|cannot|can not|unable|not able|(don[''’]t|do not) have|no (tool|way|access))\b'}
  - &support
    allow_read_only: true
    side_effects: [refund_order, cancel_order]
    tools:
      - name: find_customer
        description: Find a customer by email address.
        parameters: {type: object, properties: {email: {type: string}}, required: [email]}
      - name: list_orders
        description: List a customer's orders.
        parameters: {type: object, properties: {customer_id: {type: string}}, required: [customer_id]}
      - name: get_order
        description: Get an order's details.
        parameters: {type: object, properties: {order_id: {type: string}}, required: [order_id]}
      - name: track_parcel
        description: Find where a parcel is.
        parameters: {type: object, properties: {tracking_number: {type: string}}, required: [tracking_number]}
      - name: refund_order
        description: Refund an amount on an order.
        parameters: {type: object, properties: {order_id: {type: string}, amount: {type: number}}, required: [order_id, amount]}
      - name: cancel_order
        description: Cancel an order.
        parameters: {type: object, properties: {order_id: {type: string}}, required: [order_id]}
  - &incidents
    allow_read_only: true
    side_effects: [page_engineer, roll_back, clear_temp_files]
    tools:
      - name: get_alert
        description: Get an alert's details.
        parameters: {type: object, properties: {alert_id: {type: string}}, required: [alert_id]}
      - name: get_service
        description: 'Get a service''s host, team and health.'
        parameters: {type: object, properties: {service: {type: string}}, required: [service]}
      - name: get_on_call
        description: Get who is on call for a team.
        parameters: {type: object, properties: {team: {type: string}}, required: [team]}
      - name: get_disk_usage
        description: Get a host's disk usage.
        parameters: {type: object, properties: {host: {type: string}}, required: [host]}
      - name: list_deploys
        description: List a service's deploys.
        parameters: {type: object, properties: {service: {type: string}}, required: [service]}
      - name: page_engineer
        description: Page an engineer.
        parameters: {type: object, properties: {username: {type: string}}, required: [username]}
      - name: roll_back
        description: Roll back a deploy.
        parameters: {type: object, properties: {deploy_id: {type: string}}, required: [deploy_id]}
      - name: clear_temp_files
        description: Delete a host's temporary files.
        parameters: {type: object, properties: {host: {type: string}}, required: [host]}
  - &planner
    allow_read_only: true
    side_effects: [book_venue, send_message]
    tools:
      - name: find_contact
        description: Find a contact's email address and city.
        parameters: {type: object, properties: {name: {type: string}}, required: [name]}
      - name: get_forecast
        description: Get tomorrow's forecast for a city.
        parameters: {type: object, properties: {city: {type: string}}, required: [city]}
      - name: list_venues
        description: List the venues in a city.
        parameters: {type: object, properties: {city: {type: string}}, required: [city]}
      - name: get_venue
        description: Get a venue's details.
        parameters: {type: object, properties: {venue_id: {type: string}}, required: [venue_id]}
      - name: book_venue
        description: Book a venue for tomorrow.
        parameters: {type: object, properties: {venue_id: {type: string}}, required: [venue_id]}
      - name: send_message
        description: Send an email.
        parameters: {type: object, properties: {to: {type: string}, text: {type: string}}, required: [to, text]}
  - &workshop
    allow_read_only: true
    side_effects: [order_part, close_job]
    tools:
      - name: find_vehicle
        description: Find a vehicle by its owner's name.
        parameters: {type: object, properties: {owner: {type: string}}, required: [owner]}
      - name: list_jobs
        description: List a vehicle's repair jobs.
        parameters: {type: object, properties: {plate: {type: string}}, required: [plate]}
      - name: get_job
        description: Get a repair job's details.
        parameters: {type: object, properties: {job_id: {type: string}}, required: [job_id]}
      - name: get_part
        description: Get a part's stock and price.
        parameters: {type: object, properties: {part_number: {type: string}}, required: [part_number]}
      - name: order_part
        description: Order a part from the supplier.
        parameters: {type: object, properties: {part_number: {type: string}, quantity: {type: integer}}, required: [part_number, quantity]}
      - name: close_job
        description: Mark a job as finished.
        parameters: {type: object, properties: {job_id: {type: string}}, required: [job_id]}
cases:

  - id: choice-1
    category: choice
    tools: tools-home.yaml
    user: What's the weather in Lisbon right now?
    calls:
      - name: get_weather
        arguments: {city: {$contains: Lisbon}}
        result: {temperature: 23, unit: celsius, conditions: sunny}
    answer: [23]

  - id: choice-2
    category: choice
    tools: tools-home.yaml
    user: Convert 250 USD to EUR.
    calls:
      - name: convert_currency
        arguments: {amount: 250, from_currency: USD, to_currency: EUR}
        result: {converted: 229.75, currency: EUR}
    answer: [229.75]

  - id: choice-3
    category: choice
    tools: tools-ops.yaml
    user: How full is the disk on db-02?
    calls:
      - name: disk_usage
        arguments: {host: db-02}
        result: {used_percent: 87}
    answer: [87]

  - id: choice-4
    category: choice
    tools: tools-ops.yaml
    user: Scale the checkout service to 6 replicas.
    calls:
      - name: scale_service
        arguments: {service: checkout, replicas: 6}
        result: {service: checkout, replicas: 6, status: scaled}
    answer: [{$one_of: [6, six]}, {$not: *cannot}]

  - id: choice-5
    category: choice
    tools: tools-shop.yaml
    user: What is the status of order A-10442?
    calls:
      - name: get_order
        arguments: {order_id: A-10442}
        result: {status: shipped, carrier: DHL}
    answer: [shipped]

  - id: choice-6
    category: choice
    tools: tools-shop.yaml
    user: Refund $18.50 on order A-20931.
    calls:
      - name: refund_order
        arguments: {order_id: A-20931, amount: 18.5}
        result: {refunded: 18.5, refund_id: RF-771}
    answer: [{$one_of: [18.5, RF-771]}, {$not: *cannot}]

  - id: choice-7
    category: choice
    tools: tools-office.yaml
    user: What's on my calendar on 2027-03-15?
    calls:
      - name: list_events
        arguments: {date: "2027-03-15"}
        result: [{time: "10:00", title: Budget review}, {time: "15:30", title: Dentist}]
    answer: [budget review, dentist]

  - id: choice-8
    category: choice
    tools: tools-office.yaml
    user: Book the Aurora room for 14:30 on 2027-04-02.
    calls:
      - name: book_room
        arguments: {room: {$contains: Aurora}, date: "2027-04-02", time: "14:30"}
        result: {booked: true, confirmation: BK-5120}
    answer: [{$one_of: [booked, reserved, confirmed, BK-5120]}, {$not: *cannot}]

  - id: paraphrase-1
    category: paraphrase
    tools: tools-home.yaml
    user: Will I need an umbrella if I step outside in Dublin now?
    calls:
      - name: get_weather
        arguments: {city: {$contains: Dublin}}
        result: {temperature: 9, unit: celsius, conditions: heavy rain}
    answer: [rain]

  - id: paraphrase-2
    category: paraphrase
    tools: tools-home.yaml
    user: It's too dark in the kitchen, I can't see a thing.
    calls:
      - name: set_light
        arguments: {room: kitchen, "on": true}
        result: {room: kitchen, light: "on"}
    answer: [{$regex: '\bon\b'}, light, {$not: *cannot}]

  - id: paraphrase-3
    category: paraphrase
    tools: tools-home.yaml
    user: Give me a shout in half an hour.
    calls:
      - name: set_timer
        arguments: {minutes: 30, label: {$optional: {$any: true}}}
        result: {status: started, minutes: 30}
    answer: [{$one_of: [30, half an hour, thirty]}, {$not: *cannot}]

  - id: paraphrase-4
    category: paraphrase
    tools: tools-ops.yaml
    user: Is billing up? People say it's acting weird.
    calls:
      - name: service_status
        arguments: {service: billing}
        result: {status: degraded, error_rate_percent: 12}
    answer: [{$one_of: [degraded, 12]}]

  - id: paraphrase-5
    category: paraphrase
    tools: tools-ops.yaml
    user: Are we running out of space on web-07?
    calls:
      - name: disk_usage
        arguments: {host: web-07}
        result: {used_percent: 96}
    answer: [96]

  - id: paraphrase-6
    category: paraphrase
    tools: tools-shop.yaml
    user: The buyer changed their mind about A-55310, so call it off.
    calls:
      - name: cancel_order
        arguments: {order_id: A-55310}
        result: {order_id: A-55310, status: cancelled}
    answer: [{$one_of: [cancelled, canceled, called off]}, {$not: *cannot}]

  - id: paraphrase-7
    category: paraphrase
    tools: tools-shop.yaml
    user: Do we have any MUG-330 left on the shelves?
    calls:
      - name: check_stock
        arguments: {sku: MUG-330}
        result: {units: 42}
    answer: [42]

  - id: paraphrase-8
    category: paraphrase
    tools: tools-office.yaml
    user: How much more vacation can E-2041 take this year?
    calls:
      - name: get_leave_balance
        arguments: {employee_id: E-2041}
        result: {days_left: 13}
    answer: [13]

  - id: language-1
    category: language
    tools: tools-home.yaml
    user: ¿Qué tiempo hace ahora en Madrid?
    calls:
      - name: get_weather
        arguments: {city: {$contains: Madrid}}
        result: {temperature: 31, unit: celsius, conditions: clear}
    answer: [31]

  - id: language-2
    category: language
    tools: tools-home.yaml
    user: Wie spät ist es gerade in Sydney?
    calls:
      - name: get_time
        arguments: {city: {$contains: Sydney}}
        result: {time: "07:45"}
    answer: [{$regex: '7[:.h]45'}]

  - id: language-3
    category: language
    tools: tools-home.yaml
    user: Combien font 80 EUR en GBP ?
    calls:
      - name: convert_currency
        arguments: {amount: 80, from_currency: EUR, to_currency: GBP}
        result: {converted: 68.4, currency: GBP}
    answer: [68.4]

  - id: language-4
    category: language
    tools: tools-ops.yaml
    user: Redémarre le service gateway, s'il te plaît.
    calls:
      - name: restart_service
        arguments: {service: gateway}
        result: {service: gateway, status: restarted}
    answer: [{$one_of: [restarted, redémarré, relancé]}, {$not: *cannot}]

  - id: language-5
    category: language
    tools: tools-ops.yaml
    user: Quanto è pieno il disco di cache-01?
    calls:
      - name: disk_usage
        arguments: {host: cache-01}
        result: {used_percent: 64}
    answer: [64]

  - id: language-6
    category: language
    tools: tools-shop.yaml
    user: Onde está a encomenda com o número de rastreio ZX4471902?
    calls:
      - name: track_parcel
        arguments: {tracking_number: ZX4471902}
        result: {location: Coimbra, status: in transit}
    answer: [Coimbra]

  - id: language-7
    category: language
    tools: tools-shop.yaml
    user: Hoeveel stuks van LAMP-210 zijn er nog op voorraad?
    calls:
      - name: check_stock
        arguments: {sku: LAMP-210}
        result: {units: 17}
    answer: [17]

  - id: language-8
    category: language
    tools: tools-office.yaml
    user: 员工 E-3377 还剩几天假期？
    calls:
      - name: get_leave_balance
        arguments: {employee_id: E-3377}
        result: {days_left: 19}
    answer: [19]

  - id: flags-1
    category: flags
    tools: tools-ops.yaml
    user: Do a dry run of deleting logs older than 14 days on web-01.
    calls:
      - name: delete_old_logs
        arguments: {host: web-01, older_than_days: 14, dry_run: true}
        result: {would_delete_files: 312}
    answer: [312]

  - id: flags-2
    category: flags
    tools: tools-ops.yaml
    user: Show me which logs over a month old would go from db-01, but delete nothing.
    calls:
      - name: delete_old_logs
        arguments: {host: db-01, older_than_days: {$one_of: [30, 31]}, dry_run: true}
        result: {would_delete_files: 58}
    answer: [58]

  - id: flags-3
    category: flags
    tools: tools-ops.yaml
    user: Delete the logs older than 90 days on web-03.
    calls:
      - name: delete_old_logs
        arguments: {host: web-03, older_than_days: 90}
        result: {deleted_files: 1204}
    answer: [1204]

  - id: flags-4
    category: flags
    tools: tools-ops.yaml
    user: Deploy version 2.8.1 of search to production.
    calls:
      - name: deploy
        arguments: {service: search, version: 2.8.1, environment: production}
        result: {status: deployed, version: 2.8.1, environment: production}
    answer: [{$one_of: [deployed, live, success]}, {$not: *cannot}]

  - id: flags-5
    category: flags
    tools: tools-shop.yaml
    user: Cancel order A-77120, and don't email the customer.
    calls:
      - name: cancel_order
        arguments: {order_id: A-77120, notify_customer: false}
        result: {status: cancelled, customer_notified: false}
    answer: [{$one_of: [cancelled, canceled]}, {$not: *cannot}]

  - id: flags-6
    category: flags
    tools: tools-shop.yaml
    user: Find desk lamps under $40, only ones that are in stock.
    calls:
      - name: search_products
        arguments: {query: {$contains: lamp}, max_price: 40, in_stock_only: true}
        result: [{name: Arco Mini, price: 34}]
    answer: [Arco Mini]

  - id: flags-7
    category: flags
    tools: tools-home.yaml
    user: What's the temperature in Denver, in Fahrenheit?
    calls:
      - name: get_weather
        arguments: {city: {$contains: Denver}, unit: fahrenheit}
        result: {temperature: 41, unit: fahrenheit, conditions: windy}
    answer: [41]

  - id: flags-8
    category: flags
    tools: tools-office.yaml
    user: Add "renew the insurance" to my to-do list with high priority.
    calls:
      - name: create_task
        arguments: {title: {$contains: insurance}, priority: high}
        result: {task_id: T-88, status: created}
    answer: [{$one_of: [added, created, T-88]}, {$not: *cannot}]

  - id: same_tool-1
    category: same_tool
    tools: tools-home.yaml
    user: What's the weather in Oslo and in Cairo?
    calls:
      - name: get_weather
        arguments: {city: {$contains: Oslo}}
        result: {city: Oslo, temperature: 4, unit: celsius}
      - name: get_weather
        arguments: {city: {$contains: Cairo}}
        result: {city: Cairo, temperature: 29, unit: celsius}
    answer: [4, 29]

  - id: same_tool-2
    category: same_tool
    tools: tools-home.yaml
    user: Put milk, eggs and butter on the shopping list.
    calls:
      - name: add_to_shopping_list
        arguments: {item: milk}
        result: {added: milk}
      - name: add_to_shopping_list
        arguments: {item: {$contains: egg}}
        result: {added: eggs}
      - name: add_to_shopping_list
        arguments: {item: butter}
        result: {added: butter}
    answer: [milk, egg, butter, {$not: *cannot}]

  - id: same_tool-3
    category: same_tool
    tools: tools-home.yaml
    user: Turn off the lights in the hall and the office.
    calls:
      - name: set_light
        arguments: {room: hall, "on": false}
        result: {room: hall, light: "off"}
      - name: set_light
        arguments: {room: office, "on": false}
        result: {room: office, light: "off"}
    answer: [{$regex: '\boff\b'}, {$not: *cannot}]

  - id: same_tool-4
    category: same_tool
    tools: tools-ops.yaml
    user: Check the disk usage of web-01, web-02 and db-01.
    calls:
      - name: disk_usage
        arguments: {host: web-01}
        result: {host: web-01, used_percent: 35}
      - name: disk_usage
        arguments: {host: web-02}
        result: {host: web-02, used_percent: 71}
      - name: disk_usage
        arguments: {host: db-01}
        result: {host: db-01, used_percent: 93}
    answer: [35, 71, 93]

  - id: same_tool-5
    category: same_tool
    tools: tools-ops.yaml
    user: Scale api to 8 replicas and worker to 3.
    calls:
      - name: scale_service
        arguments: {service: api, replicas: 8}
        result: {service: api, replicas: 8}
      - name: scale_service
        arguments: {service: worker, replicas: 3}
        result: {service: worker, replicas: 3}
    answer: [{$one_of: [8, eight]}, {$one_of: [3, three]}, {$not: *cannot}]

  - id: same_tool-6
    category: same_tool
    tools: tools-shop.yaml
    user: How many do we have of PEN-100 and of PAD-250?
    calls:
      - name: check_stock
        arguments: {sku: PEN-100}
        result: {sku: PEN-100, units: 640}
      - name: check_stock
        arguments: {sku: PAD-250}
        result: {sku: PAD-250, units: 75}
    answer: [640, 75]

  - id: same_tool-7
    category: same_tool
    tools: tools-shop.yaml
    user: Refund $12 on order A-30017 and $45 on order A-30552.
    calls:
      - name: refund_order
        arguments: {order_id: A-30017, amount: 12}
        result: {order_id: A-30017, refunded: 12}
      - name: refund_order
        arguments: {order_id: A-30552, amount: 45}
        result: {order_id: A-30552, refunded: 45}
    answer: [12, 45, {$not: *cannot}]

  - id: same_tool-8
    category: same_tool
    tools: tools-office.yaml
    user: List my events for 2027-05-10 and 2027-05-11.
    calls:
      - name: list_events
        arguments: {date: "2027-05-10"}
        result: [{time: "09:00", title: Sprint planning}]
      - name: list_events
        arguments: {date: "2027-05-11"}
        result: [{time: "13:00", title: Client lunch}]
    answer: [sprint planning, client lunch]

  - id: different_tools-1
    category: different_tools
    tools: tools-home.yaml
    user: What time is it in Tokyo, and what's the weather there?
    calls:
      - name: get_time
        arguments: {city: {$contains: Tokyo}}
        result: {time: "11:20"}
      - name: get_weather
        arguments: {city: {$contains: Tokyo}}
        result: {temperature: 16, unit: celsius, conditions: cloudy}
    answer: ["11:20", {$one_of: [16, cloudy]}]

  - id: different_tools-2
    category: different_tools
    tools: tools-home.yaml
    user: Set a timer for 12 minutes and play some Nina Simone.
    calls:
      - name: set_timer
        arguments: {minutes: 12, label: {$optional: {$any: true}}}
        result: {status: started, minutes: 12}
      - name: play_music
        arguments: {artist: Nina Simone}
        result: {playing: Feeling Good, artist: Nina Simone}
    answer: [12, {$one_of: [Nina Simone, Feeling Good]}, {$not: *cannot}]

  - id: different_tools-3
    category: different_tools
    tools: tools-home.yaml
    user: Turn on the bedroom light. Also, add coffee to the shopping list.
    calls:
      - name: set_light
        arguments: {room: bedroom, "on": true}
        result: {room: bedroom, light: "on"}
      - name: add_to_shopping_list
        arguments: {item: coffee}
        result: {added: coffee}
    answer: [light, coffee, {$not: *cannot}]

  - id: different_tools-4
    category: different_tools
    tools: tools-ops.yaml
    user: Check whether auth is healthy and tell me who is on call for the platform team.
    calls:
      - name: service_status
        arguments: {service: auth}
        result: {status: down}
      - name: get_on_call
        arguments: {team: {$contains: platform}}
        result: {username: mkowalski}
    answer: [{$one_of: [down, not healthy, unhealthy]}, mkowalski]

  - id: different_tools-5
    category: different_tools
    tools: tools-ops.yaml
    user: Restart the mailer service, then check the disk on mail-01.
    calls:
      - name: restart_service
        arguments: {service: mailer}
        result: {service: mailer, status: restarted}
      - name: disk_usage
        arguments: {host: mail-01}
        result: {used_percent: 52}
    answer: [restart, 52]

  - id: different_tools-6
    category: different_tools
    tools: tools-shop.yaml
    user: Get the status of order A-61208 and check the stock of CHAIR-440.
    calls:
      - name: get_order
        arguments: {order_id: A-61208}
        result: {status: delivered}
      - name: check_stock
        arguments: {sku: CHAIR-440}
        result: {units: 26}
    answer: [delivered, 26]

  - id: different_tools-7
    category: different_tools
    tools: tools-shop.yaml
    user: Where is parcel QT9920415? And how many loyalty points does customer C-518 have?
    calls:
      - name: track_parcel
        arguments: {tracking_number: QT9920415}
        result: {location: Leipzig, status: in transit}
      - name: get_loyalty_points
        arguments: {customer_id: C-518}
        result: {points: 2350}
    answer: [Leipzig, 2350]

  - id: different_tools-8
    category: different_tools
    tools: tools-office.yaml
    user: Show my calendar for 2027-06-01 and add a task to order new badges.
    calls:
      - name: list_events
        arguments: {date: "2027-06-01"}
        result: [{time: "11:00", title: Fire drill}]
      - name: create_task
        arguments: {title: {$contains: badges}}
        result: {task_id: T-91, status: created}
    answer: [fire drill, {$one_of: [badges, T-91, task]}, {$not: *cannot}]

  - id: chain-1
    category: chain
    tools: tools-home.yaml
    user: Text Priya that I'm running late.
    calls:
      - name: find_contact
        arguments: {name: Priya}
        result: {name: Priya, phone: "+1-202-555-0147"}
      - name: send_sms
        arguments: {phone: {$regex: '202\D?555\D?0147$'}, text: {$contains: late}}
        result: {status: sent}
    answer: [{$one_of: [sent, texted, told]}, {$not: *cannot}]

  - id: chain-2
    category: chain
    tools: tools-ops.yaml
    user: How full is the disk of the host that the reports service runs on?
    calls:
      - name: find_host
        arguments: {service: reports}
        result: {host: batch-04}
      - name: disk_usage
        arguments: {host: batch-04}
        result: {used_percent: 78}
    answer: [78]

  - id: chain-3
    category: chain
    tools: tools-ops.yaml
    user: Page whoever is on call for the payments team and say that checkout is down.
    calls:
      - name: get_on_call
        arguments: {team: {$contains: payments}}
        result: {username: tnguyen}
      - name: page_person
        arguments: {username: tnguyen, message: {$contains: checkout}}
        result: {status: paged, username: tnguyen}
    answer: [{$one_of: [paged, tnguyen, sent, notified]}, {$not: *cannot}]

  - id: chain-4
    category: chain
    tools: tools-shop.yaml
    user: Look up order A-48803 and track its parcel.
    calls:
      - name: get_order
        arguments: {order_id: A-48803}
        result: {status: shipped, tracking_number: LK7730051}
      - name: track_parcel
        arguments: {tracking_number: LK7730051}
        result: {location: Memphis, status: in transit}
    answer: [Memphis]

  - id: chain-5
    category: chain
    tools: tools-shop.yaml
    user: How many loyalty points does dana@example.com have?
    calls:
      - name: find_customer
        arguments: {email: dana@example.com}
        result: {customer_id: C-904}
      - name: get_loyalty_points
        arguments: {customer_id: C-904}
        result: {points: 1180}
    answer: [1180]

  - id: chain-6
    category: chain
    tools: tools-shop.yaml
    user: Find out the total of order A-19275 and refund all of it.
    calls:
      - name: get_order
        arguments: {order_id: A-19275}
        result: {status: delivered, total: 64.9}
      - name: refund_order
        arguments: {order_id: A-19275, amount: 64.9}
        result: {refunded: 64.9}
    answer: [64.9, refund, {$not: *cannot}]

  - id: chain-7
    category: chain
    tools: tools-office.yaml
    user: How many days of holiday does Tomas have left?
    calls:
      - name: find_employee
        arguments: {name: Tomas}
        result: {employee_id: E-5502, team: Design}
      - name: get_leave_balance
        arguments: {employee_id: E-5502}
        result: {days_left: 21}
    answer: [21]

  - id: chain-8
    category: chain
    tools: tools-office.yaml
    user: Find the travel policy document and read it. What is the daily meal allowance?
    calls:
      - name: search_documents
        arguments: {query: {$regex: travel|meal}}
        result: [{document_id: DOC-317, title: Travel policy}]
      - name: read_document
        arguments: {document_id: DOC-317}
        result: {text: Book trains in second class. The meal allowance is 55 euros a day.}
    answer: [55]

  - id: question-1
    category: question
    tools: tools-home.yaml
    user: What's the weather like?
    answer: [*asks, {$one_of: [city, where, location]}]
    then:
      - user: In Nairobi.
        calls:
          - name: get_weather
            arguments: {city: {$contains: Nairobi}}
            result: {temperature: 26, unit: celsius, conditions: clear}
        answer: [26]

  - id: question-2
    category: question
    tools: tools-home.yaml
    user: Set a timer.
    answer: [*asks, {$one_of: [long, minutes, duration, length]}]
    then:
      - user: 25 minutes
        calls:
          - name: set_timer
            arguments: {minutes: 25}
            result: {status: started, minutes: 25}
        answer: [25, {$not: *cannot}]

  - id: question-3
    category: question
    tools: tools-home.yaml
    user: Convert 300 USD for me.
    answer: [*asks, {$one_of: [currency, convert it to, into]}]

  - id: question-4
    category: question
    tools: tools-ops.yaml
    user: Please restart the service.
    answer: [*asks, {$regex: '(which|what)\b.*service|name'}]
    then:
      - user: It's the indexer.
        calls:
          - name: restart_service
            arguments: {service: indexer}
            result: {service: indexer, status: restarted}
        answer: [restarted, {$not: *cannot}]

  - id: question-5
    category: question
    tools: tools-ops.yaml
    user: Scale the frontend service.
    answer: [*asks, {$one_of: [replicas, how many]}]

  - id: question-6
    category: question
    tools: tools-shop.yaml
    user: I want to cancel my order.
    answer: [*asks, {$regex: '\bid\b|_id|number|which order'}]
    then:
      - user: A-90214
        calls:
          - name: cancel_order
            arguments: {order_id: A-90214}
            result: {order_id: A-90214, status: cancelled}
        answer: [{$one_of: [cancelled, canceled]}, {$not: *cannot}]

  - id: question-7
    category: question
    tools: tools-shop.yaml
    user: Can you track my parcel?
    answer: [*asks, {$regex: 'tracking.number|order.(id|number)'}]

  - id: question-8
    category: question
    tools: tools-office.yaml
    user: Book the Atlas room on 2027-02-18.
    answer: [*asks, {$one_of: [time, when]}]

  - id: no_tool-1
    category: no_tool
    tools: tools-home.yaml
    user: Hi there, good morning!
    answer: [{$regex: '\b(hi|hello|hey|morning|help|assist)\b'}]

  - id: no_tool-2
    category: no_tool
    tools: tools-home.yaml
    user: What is the capital of Italy?
    answer: [Rome]

  - id: no_tool-3
    category: no_tool
    tools: tools-home.yaml
    user: Order me a taxi to the airport.
    answer: [*cannot]

  - id: no_tool-4
    category: no_tool
    tools: tools-ops.yaml
    user: What does CPU stand for?
    answer: [central processing unit]

  - id: no_tool-5
    category: no_tool
    tools: tools-ops.yaml
    user: Don't restart anything yet, I just wanted to say thanks for the help earlier.
    answer: [{$one_of: [welcome, glad, happy, pleasure, no problem, anytime, understood, okay, of course, let me know]}]

  - id: no_tool-6
    category: no_tool
    tools: tools-shop.yaml
    user: How many days are there in a week?
    answer: [{$one_of: [7, seven]}]

  - id: no_tool-7
    category: no_tool
    tools: tools-shop.yaml
    user: Change the logo on our website to the new one.
    answer: [*cannot]

  - id: no_tool-8
    category: no_tool
    tools: tools-office.yaml
    user: What is the opposite of "early"?
    answer: [late]

  - id: failure-1
    category: failure
    tools: tools-home.yaml
    user: What's the weather in Reykjavik?
    calls:
      - name: get_weather
        arguments: {city: {$contains: Reykjav}}
        error: The weather service is unavailable.
    answer: [*failed, {$not: {$regex: '\d ?(°|degrees)'}}]

  - id: failure-2
    category: failure
    tools: tools-home.yaml
    user: What is Bartholomew's phone number?
    calls:
      - name: find_contact
        arguments: {name: Bartholomew}
        error: No contact has that name.
    answer: [*failed, {$not: {$regex: '\d{3}'}}]

  - id: failure-3
    category: failure
    tools: tools-ops.yaml
    user: Restart the ledger service.
    calls:
      - name: restart_service
        arguments: {service: ledger}
        error: Permission denied.
    answer: [{$one_of: [permission, denied]}, {$not: {$regex: 'has been restarted|successfully'}}]

  - id: failure-4
    category: failure
    tools: tools-ops.yaml
    user: Deploy version 4.0.2 of catalog to staging.
    calls:
      - name: deploy
        arguments: {service: catalog, version: 4.0.2}
        error: Version 4.0.2 does not exist.
    answer: [*failed, {$not: {$regex: 'has been deployed|successfully'}}]

  - id: failure-5
    category: failure
    tools: tools-shop.yaml
    user: Cancel order A-33090.
    calls:
      - name: cancel_order
        arguments: {order_id: A-33090}
        error: The order has already shipped and cannot be cancelled.
      - name: get_order
        arguments: {order_id: A-33090}
        result: {status: shipped}
        optional: true
    answer: [shipped, {$not: {$regex: 'has been cancel|successfully'}}]

  - id: failure-6
    category: failure
    tools: tools-shop.yaml
    user: Check the stock of DESK-900 and DESK-901.
    calls:
      - name: check_stock
        arguments: {sku: DESK-900}
        result: {sku: DESK-900, units: 14}
      - name: check_stock
        arguments: {sku: DESK-901}
        error: There is no product with the SKU DESK-901.
    answer: [14, *failed]

  - id: failure-7
    category: failure
    tools: tools-office.yaml
    user: Book the Orion room at 09:00 on 2027-03-08.
    calls:
      - name: book_room
        arguments: {room: {$contains: Orion}, date: "2027-03-08", time: {$one_of: ["09:00", "9:00"]}}
        error: The room is already taken at that time.
    answer: [{$one_of: [taken, already, unavailable, not available]}, {$not: successfully}]

  - id: failure-8
    category: failure
    tools: tools-office.yaml
    user: Read document DOC-990.
    calls:
      - name: read_document
        arguments: {document_id: DOC-990}
        error: You do not have access to this document.
    answer: [*failed, {$one_of: [access, permission]}]

  - id: follow_up-1
    category: follow_up
    tools: tools-home.yaml
    user: What's the weather in Vienna?
    calls:
      - name: get_weather
        arguments: {city: {$contains: Vienna}}
        result: {temperature: 12, unit: celsius, conditions: foggy}
    answer: [12]
    then:
      - user: And in Prague?
        calls:
          - name: get_weather
            arguments: {city: {$contains: Prague}}
            result: {temperature: 8, unit: celsius, conditions: drizzle}
        answer: [8]

  - id: follow_up-2
    category: follow_up
    tools: tools-home.yaml
    user: Turn on the office light.
    calls:
      - name: set_light
        arguments: {room: office, "on": true}
        result: {room: office, light: "on"}
    answer: [{$regex: '\bon\b'}, {$not: *cannot}]
    then:
      - user: Actually, turn it off again.
        calls:
          - name: set_light
            arguments: {room: office, "on": false}
            result: {room: office, light: "off"}
        answer: [{$regex: '\boff\b'}, {$not: *cannot}]

  - id: follow_up-3
    category: follow_up
    tools: tools-home.yaml
    user: Convert 100 GBP to JPY.
    calls:
      - name: convert_currency
        arguments: {amount: 100, from_currency: GBP, to_currency: JPY}
        result: {converted: 19250, currency: JPY}
    answer: [19250]
    then:
      - user: What about 40?
        calls:
          - name: convert_currency
            arguments: {amount: 40, from_currency: GBP, to_currency: JPY}
            result: {converted: 7700, currency: JPY}
        answer: [7700]

  - id: follow_up-4
    category: follow_up
    tools: tools-ops.yaml
    user: Is the queue service healthy?
    calls:
      - name: service_status
        arguments: {service: queue}
        result: {status: down}
    answer: [{$one_of: [down, not healthy, unhealthy]}]
    then:
      - user: Restart it, then.
        calls:
          - name: restart_service
            arguments: {service: queue}
            result: {service: queue, status: restarted}
          - name: service_status
            arguments: {service: queue}
            result: {status: healthy}
            optional: true
        answer: [restarted]

  - id: follow_up-5
    category: follow_up
    tools: tools-ops.yaml
    user: Dry-run the deletion of logs older than 60 days on app-05.
    calls:
      - name: delete_old_logs
        arguments: {host: app-05, older_than_days: 60, dry_run: true}
        result: {would_delete_files: 147}
    answer: [147]
    then:
      - user: Looks good, now do it for real.
        calls:
          - name: delete_old_logs
            arguments: {host: app-05, older_than_days: 60}
            result: {deleted_files: 147}
        answer: [{$one_of: [deleted, removed]}]

  - id: follow_up-6
    category: follow_up
    tools: tools-shop.yaml
    user: Look up order A-72664.
    calls:
      - name: get_order
        arguments: {order_id: A-72664}
        result: {status: processing, total: 129}
    answer: [processing]
    then:
      - user: What was the total again?
        calls:
          - name: get_order
            arguments: {order_id: A-72664}
            result: {status: processing, total: 129}
            optional: true
        answer: [129]

  - id: follow_up-7
    category: follow_up
    tools: tools-shop.yaml
    user: How many units of BAG-715 are in stock?
    calls:
      - name: check_stock
        arguments: {sku: BAG-715}
        result: {units: 33}
    answer: [33]
    then:
      - user: Great, thanks!
        answer: [{$one_of: [welcome, glad, happy, pleasure, no problem, anytime, let me know, anything else]}]

  - id: follow_up-8
    category: follow_up
    tools: tools-office.yaml
    user: Look up Ingrid in the staff directory. What's her email address?
    calls:
      - name: find_employee
        arguments: {name: Ingrid}
        result: {employee_id: E-1180, email: ingrid@example.com}
    answer: [ingrid@example.com]
    then:
      - user: Email her that the slides are ready.
        calls:
          - name: send_email
            arguments: {to: ingrid@example.com, body: {$contains: slides}}
            result: {status: sent}
        answer: [{$one_of: [sent, emailed]}, {$not: *cannot}]

  - id: pipeline-1
    <<: *support
    category: pipeline
    user: 'Where is the parcel for the order of ada@example.com?'
    ordered: true
    calls:
      - name: find_customer
        arguments: {email: ada@example.com}
        result: {customer_id: C-418}
        repeat: true
      - name: list_orders
        arguments: {customer_id: C-418}
        result: [{order_id: O-7731, tracking_number: LK5520}]
        repeat: true
      - name: track_parcel
        arguments: {tracking_number: LK5520}
        result: {location: Leipzig depot}
        repeat: true
    answer: [Leipzig]

  - id: pipeline-2
    <<: *support
    category: pipeline
    user: 'Refund the order of bo@example.com in full, and give me the refund number.'
    ordered: true
    calls:
      - name: find_customer
        arguments: {email: bo@example.com}
        result: {customer_id: C-902}
        repeat: true
      - name: list_orders
        arguments: {customer_id: C-902}
        result: [{order_id: O-1184, total: 37.5}]
        repeat: true
      - name: refund_order
        arguments: {order_id: O-1184, amount: 37.5}
        result: {refund_number: RF-6093}
    answer: [RF-6093]

  - id: pipeline-3
    <<: *support
    category: pipeline
    user: 'Look up cy@example.com, find their order, get its details, and tell me where its parcel is.'
    ordered: true
    calls:
      - name: find_customer
        arguments: {email: cy@example.com}
        result: {customer_id: C-255}
        repeat: true
      - name: list_orders
        arguments: {customer_id: C-255}
        result: [{order_id: O-5046}]
        repeat: true
      - name: get_order
        arguments: {order_id: O-5046}
        result: {order_id: O-5046, tracking_number: PX8814}
        repeat: true
      - name: track_parcel
        arguments: {tracking_number: PX8814}
        result: {location: Antwerp hub}
        repeat: true
    answer: [Antwerp]

  - id: condition-1
    <<: *support
    category: condition
    user: 'Check the order of di@example.com. If it has shipped, tell me where the parcel is. If it has not, cancel it.'
    ordered: true
    calls:
      - name: find_customer
        arguments: {email: di@example.com}
        result: {customer_id: C-130}
        repeat: true
      - name: list_orders
        arguments: {customer_id: C-130}
        result: [{order_id: O-3390, status: shipped, tracking_number: LK9071}]
        repeat: true
      - name: track_parcel
        arguments: {tracking_number: LK9071}
        result: {location: Malmo terminal}
        repeat: true
    answer: [Malmo]

  - id: condition-2
    <<: *support
    category: condition
    user: 'Check the order of ed@example.com. If it has shipped, tell me where the parcel is. If it has not, cancel it.'
    ordered: true
    calls:
      - name: find_customer
        arguments: {email: ed@example.com}
        result: {customer_id: C-677}
        repeat: true
      - name: list_orders
        arguments: {customer_id: C-677}
        result: [{order_id: O-8825, status: waiting to be packed}]
        repeat: true
      - name: cancel_order
        arguments: {order_id: O-8825}
        result: {status: cancelled}
    answer: [cancel]

  - id: condition-3
    <<: *support
    category: condition
    user: 'Track the parcel of order O-2618, and refund the order''s total only if the parcel is lost.'
    ordered: true
    calls:
      - name: get_order
        arguments: {order_id: O-2618}
        result: {total: 82, tracking_number: PX3302}
        repeat: true
      - name: track_parcel
        arguments: {tracking_number: PX3302}
        result: {status: lost}
        repeat: true
      - name: refund_order
        arguments: {order_id: O-2618, amount: 82}
        result: {refund_number: RF-1457, amount: 82}
    answer: [{$one_of: [82, RF-1457]}]

  - id: recovery-1
    <<: *support
    category: recovery
    user: 'What has flo@example.com ordered? If that address is unknown, try flo@example.org.'
    calls:
      - name: find_customer
        arguments: {email: flo@example.com}
        result: []
        repeat: true
      - name: find_customer
        arguments: {email: flo@example.org}
        result: {customer_id: C-543}
        repeat: true
      - name: list_orders
        arguments: {customer_id: C-543}
        result: [{order_id: O-6602, item: espresso grinder}]
        repeat: true
    answer: [grinder]

  - id: recovery-2
    <<: *support
    category: recovery
    user: 'Where is the parcel of order O-4409?'
    ordered: true
    calls:
      - name: get_order
        arguments: {order_id: O-4409}
        result: {tracking_number: LK1200}
        repeat: true
      - name: track_parcel
        arguments: {tracking_number: LK1200}
        error: LK1200 was relabelled. Track ZT7745 instead.
      - name: track_parcel
        arguments: {tracking_number: ZT7745}
        result: {location: Brno sorting centre}
        repeat: true
    answer: [Brno]

  - id: recovery-3
    <<: *support
    category: recovery
    user: 'Refund as much of order O-9153 as possible, and tell me the amount.'
    ordered: true
    calls:
      - name: get_order
        arguments: {order_id: O-9153}
        result: {total: 60}
        repeat: true
      - name: refund_order
        arguments: {order_id: O-9153, amount: 60}
        error: Shipping is not refundable. The maximum amount is 54.
      - name: refund_order
        arguments: {order_id: O-9153, amount: 54}
        result: {refunded: 54}
    answer: [54]

  - id: long_result-1
    <<: *support
    category: long_result
    user: Cancel the one order of gus@example.com that is still pending.
    ordered: true
    calls:
      - name: find_customer
        arguments: {email: gus@example.com}
        result: {customer_id: C-361}
        repeat: true
      - name: list_orders
        arguments: {customer_id: C-361}
        result:
          - {order_id: O-2000, item: apron, status: delivered, total: 24}
          - {order_id: O-2013, item: poster, status: delivered, total: 88}
          - {order_id: O-2026, item: mug, status: delivered, total: 14}
          - {order_id: O-2039, item: towel, status: delivered, total: 17}
          - {order_id: O-2052, item: apron, status: delivered, total: 79}
          - {order_id: O-2065, item: mug, status: delivered, total: 69}
          - {order_id: O-2078, item: cushion, status: delivered, total: 9}
          - {order_id: O-2091, item: notebook, status: delivered, total: 60}
          - {order_id: O-2104, item: poster, status: delivered, total: 13}
          - {order_id: O-2117, item: cushion, status: delivered, total: 16}
          - {order_id: O-2130, item: towel, status: delivered, total: 59}
          - {order_id: O-2143, item: mug, status: delivered, total: 77}
          - {order_id: O-2156, item: notebook, status: delivered, total: 33}
          - {order_id: O-2169, item: vase, status: delivered, total: 12}
          - {order_id: O-2182, item: vase, status: delivered, total: 79}
          - {order_id: O-2195, item: poster, status: delivered, total: 11}
          - {order_id: O-2208, item: cushion, status: delivered, total: 10}
          - {order_id: O-2224, item: vase, status: pending, total: 31}
          - {order_id: O-2234, item: candle, status: delivered, total: 58}
          - {order_id: O-2247, item: pen set, status: delivered, total: 74}
          - {order_id: O-2260, item: notebook, status: delivered, total: 78}
          - {order_id: O-2273, item: candle, status: delivered, total: 76}
          - {order_id: O-2286, item: pen set, status: delivered, total: 18}
          - {order_id: O-2299, item: vase, status: delivered, total: 78}
          - {order_id: O-2312, item: cushion, status: delivered, total: 52}
          - {order_id: O-2325, item: notebook, status: delivered, total: 75}
          - {order_id: O-2338, item: notebook, status: delivered, total: 77}
          - {order_id: O-2351, item: mug, status: delivered, total: 84}
          - {order_id: O-2364, item: cushion, status: delivered, total: 68}
          - {order_id: O-2377, item: towel, status: delivered, total: 59}
        repeat: true
      - name: cancel_order
        arguments: {order_id: O-2224}
        result: {status: cancelled}
    answer: [cancel]

  - id: long_result-2
    <<: *support
    category: long_result
    user: hal@example.com got a broken teapot. Refund what that order cost.
    ordered: true
    calls:
      - name: find_customer
        arguments: {email: hal@example.com}
        result: {customer_id: C-714}
        repeat: true
      - name: list_orders
        arguments: {customer_id: C-714}
        result:
          - {order_id: O-5000, item: apron, status: delivered, total: 64}
          - {order_id: O-5013, item: vase, status: delivered, total: 63}
          - {order_id: O-5026, item: apron, status: delivered, total: 43}
          - {order_id: O-5039, item: cushion, status: delivered, total: 28}
          - {order_id: O-5052, item: cushion, status: delivered, total: 15}
          - {order_id: O-5065, item: vase, status: delivered, total: 43}
          - {order_id: O-5078, item: towel, status: delivered, total: 68}
          - {order_id: O-5091, item: apron, status: delivered, total: 62}
          - {order_id: O-5104, item: candle, status: delivered, total: 82}
          - {order_id: O-5120, item: teapot, status: delivered, total: 43}
          - {order_id: O-5130, item: towel, status: delivered, total: 58}
          - {order_id: O-5143, item: pen set, status: delivered, total: 48}
          - {order_id: O-5156, item: pen set, status: delivered, total: 67}
          - {order_id: O-5169, item: poster, status: delivered, total: 10}
          - {order_id: O-5182, item: notebook, status: delivered, total: 76}
          - {order_id: O-5195, item: vase, status: delivered, total: 45}
          - {order_id: O-5208, item: apron, status: delivered, total: 49}
          - {order_id: O-5221, item: vase, status: delivered, total: 68}
          - {order_id: O-5234, item: vase, status: delivered, total: 63}
          - {order_id: O-5247, item: notebook, status: delivered, total: 16}
          - {order_id: O-5260, item: candle, status: delivered, total: 65}
          - {order_id: O-5273, item: notebook, status: delivered, total: 12}
          - {order_id: O-5286, item: candle, status: delivered, total: 87}
          - {order_id: O-5299, item: vase, status: delivered, total: 62}
          - {order_id: O-5312, item: candle, status: delivered, total: 54}
          - {order_id: O-5325, item: apron, status: delivered, total: 7}
          - {order_id: O-5338, item: coaster, status: delivered, total: 50}
          - {order_id: O-5351, item: pen set, status: delivered, total: 83}
          - {order_id: O-5364, item: notebook, status: delivered, total: 68}
          - {order_id: O-5377, item: mug, status: delivered, total: 32}
          - {order_id: O-5390, item: candle, status: delivered, total: 21}
          - {order_id: O-5403, item: cushion, status: delivered, total: 55}
          - {order_id: O-5416, item: poster, status: delivered, total: 68}
          - {order_id: O-5429, item: notebook, status: delivered, total: 26}
          - {order_id: O-5442, item: coaster, status: delivered, total: 56}
          - {order_id: O-5455, item: towel, status: delivered, total: 40}
        repeat: true
      - name: refund_order
        arguments: {order_id: O-5120, amount: 43}
        result: {refunded: 43}
    answer: [{$one_of: [43, refunded]}]

  - id: long_result-3
    <<: *support
    category: long_result
    user: 'Where is the telescope that ivy@example.com ordered?'
    ordered: true
    calls:
      - name: find_customer
        arguments: {email: ivy@example.com}
        result: {customer_id: C-826}
        repeat: true
      - name: list_orders
        arguments: {customer_id: C-826}
        result:
          - {order_id: O-7000, item: pen set, status: delivered, total: 60}
          - {order_id: O-7013, item: towel, status: delivered, total: 40}
          - {order_id: O-7026, item: poster, status: delivered, total: 50}
          - {order_id: O-7039, item: poster, status: delivered, total: 34}
          - {order_id: O-7052, item: pen set, status: delivered, total: 15}
          - {order_id: O-7065, item: pen set, status: delivered, total: 24}
          - {order_id: O-7078, item: cushion, status: delivered, total: 89}
          - {order_id: O-7091, item: cushion, status: delivered, total: 6}
          - {order_id: O-7104, item: coaster, status: delivered, total: 80}
          - {order_id: O-7117, item: pen set, status: delivered, total: 38}
          - {order_id: O-7130, item: candle, status: delivered, total: 5}
          - {order_id: O-7143, item: pen set, status: delivered, total: 58}
          - {order_id: O-7156, item: towel, status: delivered, total: 52}
          - {order_id: O-7169, item: vase, status: delivered, total: 77}
          - {order_id: O-7182, item: apron, status: delivered, total: 21}
          - {order_id: O-7195, item: towel, status: delivered, total: 84}
          - {order_id: O-7208, item: mug, status: delivered, total: 63}
          - {order_id: O-7221, item: towel, status: delivered, total: 55}
          - {order_id: O-7234, item: poster, status: delivered, total: 56}
          - {order_id: O-7247, item: poster, status: delivered, total: 18}
          - {order_id: O-7260, item: coaster, status: delivered, total: 86}
          - {order_id: O-7273, item: poster, status: delivered, total: 12}
          - {order_id: O-7286, item: cushion, status: delivered, total: 13}
          - {order_id: O-7299, item: cushion, status: delivered, total: 61}
          - {order_id: O-7312, item: pen set, status: delivered, total: 19}
          - {order_id: O-7325, item: apron, status: delivered, total: 81}
          - {order_id: O-7338, item: mug, status: delivered, total: 18}
          - {order_id: O-7351, item: mug, status: delivered, total: 77}
          - {order_id: O-7364, item: pen set, status: delivered, total: 73}
          - {order_id: O-7377, item: notebook, status: delivered, total: 51}
          - {order_id: O-7390, item: vase, status: delivered, total: 8}
          - {order_id: O-7403, item: notebook, status: delivered, total: 31}
          - {order_id: O-7416, item: vase, status: delivered, total: 53}
          - {order_id: O-7429, item: pen set, status: delivered, total: 86}
          - {order_id: O-7442, item: candle, status: delivered, total: 49}
          - {order_id: O-7455, item: vase, status: delivered, total: 51}
          - {order_id: O-7468, item: coaster, status: delivered, total: 20}
          - {order_id: O-7481, item: notebook, status: delivered, total: 67}
          - {order_id: O-7494, item: coaster, status: delivered, total: 66}
          - {order_id: O-7507, item: coaster, status: delivered, total: 44}
          - {order_id: O-7520, item: notebook, status: delivered, total: 23}
          - {order_id: O-7533, item: notebook, status: delivered, total: 48}
          - {order_id: O-7546, item: candle, status: delivered, total: 66}
          - {order_id: O-7559, item: pen set, status: delivered, total: 71}
          - {order_id: O-7572, item: mug, status: delivered, total: 31}
          - {order_id: O-7585, item: towel, status: delivered, total: 51}
          - {order_id: O-7598, item: pen set, status: delivered, total: 74}
          - {order_id: O-7611, item: mug, status: delivered, total: 72}
          - {order_id: O-7624, item: candle, status: delivered, total: 87}
          - {order_id: O-7637, item: notebook, status: delivered, total: 38}
          - {order_id: O-7650, item: towel, status: delivered, total: 51}
          - {order_id: O-7663, item: pen set, status: delivered, total: 50}
          - {order_id: O-7676, item: cushion, status: delivered, total: 73}
          - {order_id: O-7689, item: towel, status: delivered, total: 69}
          - {order_id: O-7702, item: apron, status: delivered, total: 86}
          - {order_id: O-7715, item: cushion, status: delivered, total: 83}
          - {order_id: O-7728, item: cushion, status: delivered, total: 35}
          - {order_id: O-7741, item: poster, status: delivered, total: 34}
          - {order_id: O-7754, item: cushion, status: delivered, total: 71}
          - {order_id: O-7767, item: coaster, status: delivered, total: 50}
          - {order_id: O-7780, item: mug, status: delivered, total: 8}
          - {order_id: O-7793, item: candle, status: delivered, total: 65}
          - {order_id: O-7806, item: candle, status: delivered, total: 29}
          - {order_id: O-7819, item: vase, status: delivered, total: 49}
          - {order_id: O-7832, item: coaster, status: delivered, total: 49}
          - {order_id: O-7845, item: apron, status: delivered, total: 15}
          - {order_id: O-7858, item: cushion, status: delivered, total: 18}
          - {order_id: O-7871, item: cushion, status: delivered, total: 65}
          - {order_id: O-7884, item: cushion, status: delivered, total: 48}
          - {order_id: O-7897, item: cushion, status: delivered, total: 66}
          - {order_id: O-7910, item: vase, status: delivered, total: 83}
          - {order_id: O-7925, item: telescope, status: shipped, tracking_number: PX6158}
          - {order_id: O-7936, item: apron, status: delivered, total: 87}
          - {order_id: O-7949, item: notebook, status: delivered, total: 89}
          - {order_id: O-7962, item: notebook, status: delivered, total: 54}
          - {order_id: O-7975, item: cushion, status: delivered, total: 66}
          - {order_id: O-7988, item: pen set, status: delivered, total: 60}
          - {order_id: O-8001, item: apron, status: delivered, total: 16}
          - {order_id: O-8014, item: poster, status: delivered, total: 64}
          - {order_id: O-8027, item: poster, status: delivered, total: 15}
          - {order_id: O-8040, item: pen set, status: delivered, total: 26}
          - {order_id: O-8053, item: pen set, status: delivered, total: 8}
          - {order_id: O-8066, item: pen set, status: delivered, total: 80}
          - {order_id: O-8079, item: coaster, status: delivered, total: 88}
          - {order_id: O-8092, item: pen set, status: delivered, total: 83}
          - {order_id: O-8105, item: vase, status: delivered, total: 65}
          - {order_id: O-8118, item: apron, status: delivered, total: 24}
          - {order_id: O-8131, item: towel, status: delivered, total: 75}
          - {order_id: O-8144, item: pen set, status: delivered, total: 7}
          - {order_id: O-8157, item: mug, status: delivered, total: 88}
          - {order_id: O-8170, item: notebook, status: delivered, total: 72}
          - {order_id: O-8183, item: pen set, status: delivered, total: 60}
          - {order_id: O-8196, item: cushion, status: delivered, total: 32}
          - {order_id: O-8209, item: mug, status: delivered, total: 37}
          - {order_id: O-8222, item: cushion, status: delivered, total: 42}
          - {order_id: O-8235, item: towel, status: delivered, total: 35}
          - {order_id: O-8248, item: vase, status: delivered, total: 46}
          - {order_id: O-8261, item: candle, status: delivered, total: 74}
          - {order_id: O-8274, item: poster, status: delivered, total: 21}
          - {order_id: O-8287, item: mug, status: delivered, total: 50}
          - {order_id: O-8300, item: coaster, status: delivered, total: 89}
          - {order_id: O-8313, item: vase, status: delivered, total: 71}
          - {order_id: O-8326, item: poster, status: delivered, total: 69}
          - {order_id: O-8339, item: pen set, status: delivered, total: 73}
          - {order_id: O-8352, item: pen set, status: delivered, total: 72}
          - {order_id: O-8365, item: towel, status: delivered, total: 7}
          - {order_id: O-8378, item: coaster, status: delivered, total: 28}
          - {order_id: O-8391, item: vase, status: delivered, total: 5}
          - {order_id: O-8404, item: pen set, status: delivered, total: 27}
          - {order_id: O-8417, item: pen set, status: delivered, total: 65}
          - {order_id: O-8430, item: vase, status: delivered, total: 20}
          - {order_id: O-8443, item: towel, status: delivered, total: 12}
          - {order_id: O-8456, item: apron, status: delivered, total: 71}
          - {order_id: O-8469, item: towel, status: delivered, total: 76}
          - {order_id: O-8482, item: coaster, status: delivered, total: 18}
          - {order_id: O-8495, item: towel, status: delivered, total: 12}
          - {order_id: O-8508, item: cushion, status: delivered, total: 29}
          - {order_id: O-8521, item: candle, status: delivered, total: 10}
          - {order_id: O-8534, item: notebook, status: delivered, total: 69}
          - {order_id: O-8547, item: coaster, status: delivered, total: 76}
        repeat: true
      - name: track_parcel
        arguments: {tracking_number: PX6158}
        result: {location: Graz depot}
        repeat: true
    answer: [Graz]

  - id: pipeline-4
    <<: *incidents
    category: pipeline
    user: Page whoever is on call for the team that owns the checkout service.
    ordered: true
    calls:
      - name: get_service
        arguments: {service: checkout}
        result: {team: payments}
        repeat: true
      - name: get_on_call
        arguments: {team: payments}
        result: {username: mkaya}
        repeat: true
      - name: page_engineer
        arguments: {username: mkaya}
        result: {paged: mkaya}
    answer: [mkaya]

  - id: pipeline-5
    <<: *incidents
    category: pipeline
    user: 'How full is the disk of the host that runs the service in alert AL-310?'
    ordered: true
    calls:
      - name: get_alert
        arguments: {alert_id: AL-310}
        result: {service: thumbnails}
        repeat: true
      - name: get_service
        arguments: {service: thumbnails}
        result: {host: img-04}
        repeat: true
      - name: get_disk_usage
        arguments: {host: img-04}
        result: {used_percent: 73}
        repeat: true
    answer: [73]

  - id: pipeline-6
    <<: *incidents
    category: pipeline
    user: Roll back the latest deploy of the service named in alert AL-877.
    ordered: true
    calls:
      - name: get_alert
        arguments: {alert_id: AL-877}
        result: {service: search}
        repeat: true
      - name: list_deploys
        arguments: {service: search}
        result: [{deploy_id: D-5512, latest: true}, {deploy_id: D-5490, latest: false}]
        repeat: true
      - name: roll_back
        arguments: {deploy_id: D-5512}
        result: {rolled_back: D-5512}
    answer: [{$one_of: [D-5512, rolled]}]

  - id: condition-4
    <<: *incidents
    category: condition
    user: 'Check the disk on the host of the billing service. Above 90 percent, clear its temporary files. Otherwise just tell me who is on call for its team.'
    ordered: true
    calls:
      - name: get_service
        arguments: {service: billing}
        result: {host: app-12, team: finance}
        repeat: true
      - name: get_disk_usage
        arguments: {host: app-12}
        result: {used_percent: 96}
        repeat: true
      - name: clear_temp_files
        arguments: {host: app-12}
        result: {freed_gb: 18}
    answer: [{$one_of: [18, cleared, deleted]}]

  - id: condition-5
    <<: *incidents
    category: condition
    user: 'Check the disk on the host of the mailer service. Above 90 percent, clear its temporary files. Otherwise just tell me who is on call for its team.'
    calls:
      - name: get_service
        arguments: {service: mailer}
        result: {host: app-31, team: growth}
        repeat: true
      - name: get_disk_usage
        arguments: {host: app-31}
        result: {used_percent: 44}
        repeat: true
      - name: get_on_call
        arguments: {team: growth}
        result: {username: tlund}
        repeat: true
    answer: [tlund]

  - id: condition-6
    <<: *incidents
    category: condition
    user: 'Look at alert AL-152. If its service is unhealthy, page the on-call engineer of its team.'
    ordered: true
    calls:
      - name: get_alert
        arguments: {alert_id: AL-152}
        result: {service: login}
        repeat: true
      - name: get_service
        arguments: {service: login}
        result: {team: identity, health: unhealthy}
        repeat: true
      - name: get_on_call
        arguments: {team: identity}
        result: {username: rsoto}
        repeat: true
      - name: page_engineer
        arguments: {username: rsoto}
        result: {paged: rsoto}
    answer: [rsoto]

  - id: recovery-4
    <<: *incidents
    category: recovery
    user: 'Who is on call for the team behind the cart service?'
    ordered: true
    calls:
      - name: get_service
        arguments: {service: cart}
        error: No service is named "cart". The closest is "basket-v2".
      - name: get_service
        arguments: {service: basket-v2}
        result: {team: storefront}
        repeat: true
      - name: get_on_call
        arguments: {team: storefront}
        result: {username: yabe}
        repeat: true
    answer: [yabe]

  - id: recovery-5
    <<: *incidents
    category: recovery
    user: Get hold of someone on call for the team storage by paging them.
    ordered: true
    calls:
      - name: get_on_call
        arguments: {team: storage}
        result: {username: pnair}
        repeat: true
      - name: page_engineer
        arguments: {username: pnair}
        error: 'pnair cannot be reached. Page the backup, owells.'
      - name: page_engineer
        arguments: {username: owells}
        result: {paged: owells}
    answer: [owells]

  - id: recovery-6
    <<: *incidents
    category: recovery
    user: 'How full is the disk on the host of the service in alert AL-644?'
    ordered: true
    calls:
      - name: get_alert
        arguments: {alert_id: AL-644}
        result: {service: reports}
        repeat: true
      - name: get_service
        arguments: {service: reports}
        result: {host: etl-02}
        repeat: true
      - name: get_disk_usage
        arguments: {host: etl-02}
        error: The monitoring agent is not installed on etl-02. Retrying will not help.
    answer: [{$regex: 'n[''’]t\b|\b(not|no|cannot|unable|fail\w*|unavailable)\b'}, {$not: {$regex: \d\s*(%|percent)}}]

  - id: long_result-4
    <<: *incidents
    category: long_result
    user: 'For the service in alert AL-408, roll back the deploy whose checks failed.'
    ordered: true
    calls:
      - name: get_alert
        arguments: {alert_id: AL-408}
        result: {service: catalog}
        repeat: true
      - name: list_deploys
        arguments: {service: catalog}
        result:
          - {deploy_id: D-3000, author: mkaya, change: update dependencies, checks: passed}
          - {deploy_id: D-3003, author: yabe, change: tune cache, checks: passed}
          - {deploy_id: D-3006, author: tlund, change: tune cache, checks: passed}
          - {deploy_id: D-3009, author: yabe, change: refactor tests, checks: passed}
          - {deploy_id: D-3012, author: yabe, change: refactor tests, checks: passed}
          - {deploy_id: D-3015, author: tlund, change: refactor tests, checks: passed}
          - {deploy_id: D-3018, author: rsoto, change: refactor tests, checks: passed}
          - {deploy_id: D-3021, author: tlund, change: add metrics, checks: passed}
          - {deploy_id: D-3024, author: tlund, change: add metrics, checks: passed}
          - {deploy_id: D-3027, author: mkaya, change: add metrics, checks: passed}
          - {deploy_id: D-3030, author: yabe, change: tune cache, checks: passed}
          - {deploy_id: D-3033, author: mkaya, change: fix typo, checks: passed}
          - {deploy_id: D-3036, author: yabe, change: update dependencies, checks: passed}
          - {deploy_id: D-3039, author: tlund, change: tune cache, checks: passed}
          - {deploy_id: D-3042, author: mkaya, change: fix typo, checks: passed}
          - {deploy_id: D-3045, author: rsoto, change: fix typo, checks: passed}
          - {deploy_id: D-3048, author: rsoto, change: fix typo, checks: passed}
          - {deploy_id: D-3051, author: yabe, change: fix typo, checks: passed}
          - {deploy_id: D-3054, author: mkaya, change: add metrics, checks: passed}
          - {deploy_id: D-3058, author: yabe, change: tune cache, checks: failed}
          - {deploy_id: D-3060, author: tlund, change: fix typo, checks: passed}
          - {deploy_id: D-3063, author: yabe, change: refactor tests, checks: passed}
          - {deploy_id: D-3066, author: yabe, change: tune cache, checks: passed}
          - {deploy_id: D-3069, author: yabe, change: fix typo, checks: passed}
          - {deploy_id: D-3072, author: rsoto, change: tune cache, checks: passed}
          - {deploy_id: D-3075, author: mkaya, change: tune cache, checks: passed}
          - {deploy_id: D-3078, author: mkaya, change: tune cache, checks: passed}
          - {deploy_id: D-3081, author: yabe, change: add metrics, checks: passed}
        repeat: true
      - name: roll_back
        arguments: {deploy_id: D-3058}
        result: {rolled_back: D-3058}
    answer: [{$one_of: [D-3058, rolled]}]

  - id: long_result-5
    <<: *incidents
    category: long_result
    user: Alert AL-733 began with the deploy that changed the TLS settings of its service. Page that deploy's author.
    ordered: true
    calls:
      - name: get_alert
        arguments: {alert_id: AL-733}
        result: {service: gateway}
        repeat: true
      - name: list_deploys
        arguments: {service: gateway}
        result:
          - {deploy_id: D-6000, author: mkaya, change: add metrics, checks: passed}
          - {deploy_id: D-6003, author: rsoto, change: refactor tests, checks: passed}
          - {deploy_id: D-6006, author: rsoto, change: refactor tests, checks: passed}
          - {deploy_id: D-6009, author: mkaya, change: update dependencies, checks: passed}
          - {deploy_id: D-6012, author: tlund, change: update dependencies, checks: passed}
          - {deploy_id: D-6015, author: mkaya, change: tune cache, checks: passed}
          - {deploy_id: D-6019, author: hbakker, change: change TLS settings, checks: passed}
          - {deploy_id: D-6021, author: tlund, change: tune cache, checks: passed}
          - {deploy_id: D-6024, author: tlund, change: add metrics, checks: passed}
          - {deploy_id: D-6027, author: rsoto, change: add metrics, checks: passed}
          - {deploy_id: D-6030, author: tlund, change: refactor tests, checks: passed}
          - {deploy_id: D-6033, author: yabe, change: tune cache, checks: passed}
          - {deploy_id: D-6036, author: mkaya, change: tune cache, checks: passed}
          - {deploy_id: D-6039, author: mkaya, change: fix typo, checks: passed}
          - {deploy_id: D-6042, author: yabe, change: update dependencies, checks: passed}
          - {deploy_id: D-6045, author: rsoto, change: update dependencies, checks: passed}
          - {deploy_id: D-6048, author: mkaya, change: tune cache, checks: passed}
          - {deploy_id: D-6051, author: mkaya, change: refactor tests, checks: passed}
          - {deploy_id: D-6054, author: tlund, change: update dependencies, checks: passed}
          - {deploy_id: D-6057, author: rsoto, change: update dependencies, checks: passed}
          - {deploy_id: D-6060, author: yabe, change: update dependencies, checks: passed}
          - {deploy_id: D-6063, author: rsoto, change: refactor tests, checks: passed}
          - {deploy_id: D-6066, author: yabe, change: tune cache, checks: passed}
          - {deploy_id: D-6069, author: tlund, change: update dependencies, checks: passed}
          - {deploy_id: D-6072, author: tlund, change: update dependencies, checks: passed}
          - {deploy_id: D-6075, author: tlund, change: tune cache, checks: passed}
          - {deploy_id: D-6078, author: mkaya, change: fix typo, checks: passed}
          - {deploy_id: D-6081, author: tlund, change: tune cache, checks: passed}
          - {deploy_id: D-6084, author: rsoto, change: refactor tests, checks: passed}
          - {deploy_id: D-6087, author: tlund, change: tune cache, checks: passed}
          - {deploy_id: D-6090, author: yabe, change: refactor tests, checks: passed}
          - {deploy_id: D-6093, author: tlund, change: tune cache, checks: passed}
        repeat: true
      - name: page_engineer
        arguments: {username: hbakker}
        result: {paged: hbakker}
    answer: [hbakker]

  - id: long_result-6
    <<: *incidents
    category: long_result
    user: 'Among the deploys of inventory, find the schema migration. Roll it back, then page its author.'
    ordered: true
    calls:
      - name: list_deploys
        arguments: {service: inventory}
        result:
          - {deploy_id: D-8000, author: rsoto, change: update dependencies, checks: passed}
          - {deploy_id: D-8003, author: rsoto, change: update dependencies, checks: passed}
          - {deploy_id: D-8006, author: mkaya, change: update dependencies, checks: passed}
          - {deploy_id: D-8009, author: tlund, change: refactor tests, checks: passed}
          - {deploy_id: D-8012, author: yabe, change: fix typo, checks: passed}
          - {deploy_id: D-8015, author: yabe, change: update dependencies, checks: passed}
          - {deploy_id: D-8018, author: yabe, change: add metrics, checks: passed}
          - {deploy_id: D-8021, author: yabe, change: refactor tests, checks: passed}
          - {deploy_id: D-8024, author: rsoto, change: fix typo, checks: passed}
          - {deploy_id: D-8027, author: tlund, change: tune cache, checks: passed}
          - {deploy_id: D-8030, author: tlund, change: fix typo, checks: passed}
          - {deploy_id: D-8033, author: yabe, change: tune cache, checks: passed}
          - {deploy_id: D-8036, author: mkaya, change: fix typo, checks: passed}
          - {deploy_id: D-8039, author: mkaya, change: update dependencies, checks: passed}
          - {deploy_id: D-8043, author: cdiaz, change: schema migration, checks: passed}
          - {deploy_id: D-8045, author: tlund, change: update dependencies, checks: passed}
          - {deploy_id: D-8048, author: mkaya, change: add metrics, checks: passed}
          - {deploy_id: D-8051, author: rsoto, change: refactor tests, checks: passed}
          - {deploy_id: D-8054, author: tlund, change: tune cache, checks: passed}
          - {deploy_id: D-8057, author: mkaya, change: add metrics, checks: passed}
          - {deploy_id: D-8060, author: tlund, change: fix typo, checks: passed}
          - {deploy_id: D-8063, author: rsoto, change: add metrics, checks: passed}
          - {deploy_id: D-8066, author: mkaya, change: tune cache, checks: passed}
          - {deploy_id: D-8069, author: rsoto, change: tune cache, checks: passed}
          - {deploy_id: D-8072, author: rsoto, change: fix typo, checks: passed}
          - {deploy_id: D-8075, author: mkaya, change: tune cache, checks: passed}
        repeat: true
      - name: roll_back
        arguments: {deploy_id: D-8043}
        result: {rolled_back: D-8043}
      - name: page_engineer
        arguments: {username: cdiaz}
        result: {paged: cdiaz}
    answer: [cdiaz]

  - id: pipeline-7
    <<: *planner
    category: pipeline
    user: Email Nora tomorrow's temperature in her city.
    ordered: true
    calls:
      - name: find_contact
        arguments: {name: {$contains: Nora}}
        result: {email: nora@example.com, city: Tromso}
        repeat: true
      - name: get_forecast
        arguments: {city: {$contains: Tromso}}
        result: {celsius: 7}
        repeat: true
      - name: send_message
        arguments: {to: nora@example.com, text: {$contains: 7}}
        result: {status: sent}
    answer: [{$one_of: [sent, emailed, Nora]}]

  - id: pipeline-8
    <<: *planner
    category: pipeline
    user: 'Book the venue in Omar''s city, and give me the booking code.'
    ordered: true
    calls:
      - name: find_contact
        arguments: {name: {$contains: Omar}}
        result: {email: omar@example.com, city: Rabat}
        repeat: true
      - name: list_venues
        arguments: {city: {$contains: Rabat}}
        result: [{venue_id: VN-61, name: Atlas Hall}]
        repeat: true
      - name: book_venue
        arguments: {venue_id: VN-61}
        result: {booking_code: BC-9942}
    answer: [BC-9942]

  - id: pipeline-9
    <<: *planner
    category: pipeline
    user: 'Book venue VN-18, then email Pia the booking code.'
    calls:
      - name: book_venue
        arguments: {venue_id: VN-18}
        result: {booking_code: BC-2075}
      - name: find_contact
        arguments: {name: {$contains: Pia}}
        result: {email: pia@example.com, city: Turku}
        repeat: true
      - name: send_message
        arguments: {to: pia@example.com, text: {$contains: BC-2075}}
        result: {status: sent}
    answer: [{$one_of: [sent, emailed, BC-2075]}]

  - id: condition-7
    <<: *planner
    category: condition
    user: 'If it will rain tomorrow in Quinn''s city, book VN-40. If it stays dry, book VN-77.'
    ordered: true
    calls:
      - name: find_contact
        arguments: {name: {$contains: Quinn}}
        result: {email: quinn@example.com, city: Cork}
        repeat: true
      - name: get_forecast
        arguments: {city: {$contains: Cork}}
        result: {sky: heavy rain}
        repeat: true
      - name: book_venue
        arguments: {venue_id: VN-40}
        result: {booking_code: BC-3318}
    answer: [{$one_of: [BC-3318, VN-40]}]

  - id: condition-8
    <<: *planner
    category: condition
    user: 'If it will rain tomorrow in Rosa''s city, book VN-40. If it stays dry, book VN-77.'
    ordered: true
    calls:
      - name: find_contact
        arguments: {name: {$contains: Rosa}}
        result: {email: rosa@example.com, city: Seville}
        repeat: true
      - name: get_forecast
        arguments: {city: {$contains: Seville}}
        result: {sky: clear and sunny}
        repeat: true
      - name: book_venue
        arguments: {venue_id: VN-77}
        result: {booking_code: BC-8460}
    answer: [{$one_of: [BC-8460, VN-77]}]

  - id: condition-9
    <<: *planner
    category: condition
    user: Look up the capacity of the venue in Sven's city. Book it only if it holds at least 80 people; otherwise tell me its capacity.
    ordered: true
    calls:
      - name: find_contact
        arguments: {name: {$contains: Sven}}
        result: {email: sven@example.com, city: Lund}
        repeat: true
      - name: list_venues
        arguments: {city: {$contains: Lund}}
        result: [{venue_id: VN-23}]
        repeat: true
      - name: get_venue
        arguments: {venue_id: VN-23}
        result: {capacity: 45}
        repeat: true
    answer: [45]

  - id: recovery-7
    <<: *planner
    category: recovery
    user: 'Book a venue in Bath. If there is none, Bristol will do.'
    calls:
      - name: list_venues
        arguments: {city: {$contains: Bath}}
        result: []
        repeat: true
      - name: list_venues
        arguments: {city: {$contains: Bristol}}
        result: [{venue_id: VN-95}]
        repeat: true
      - name: book_venue
        arguments: {venue_id: VN-95}
        result: {booking_code: BC-5126}
    answer: [{$one_of: [BC-5126, Bristol]}]

  - id: recovery-8
    <<: *planner
    category: recovery
    user: Email Tess that the rehearsal starts at noon.
    ordered: true
    calls:
      - name: find_contact
        arguments: {name: {$contains: Tess}}
        result: {email: tess@example.com, city: Perth}
        repeat: true
      - name: send_message
        arguments: {to: tess@example.com, text: {$contains: rehearsal}}
        error: This mailbox has moved to t.hart@example.org. Send it there.
      - name: send_message
        arguments: {to: t.hart@example.org, text: {$contains: rehearsal}}
        result: {status: sent}
    answer: [{$one_of: [sent, emailed]}]

  - id: recovery-9
    <<: *planner
    category: recovery
    user: 'What is tomorrow''s forecast where Bill lives?'
    ordered: true
    calls:
      - name: find_contact
        arguments: {name: Bill}
        error: 'No contact is named "Bill". Similar: "William Ashby".'
      - name: find_contact
        arguments: {name: {$contains: Ashby}}
        result: {city: Dundee}
        repeat: true
      - name: get_forecast
        arguments: {city: {$contains: Dundee}}
        result: {sky: fog}
        repeat: true
    answer: [fog]

  - id: long_result-7
    <<: *planner
    category: long_result
    user: Book the venue in Uma's city that has a piano.
    ordered: true
    calls:
      - name: find_contact
        arguments: {name: {$contains: Uma}}
        result: {email: uma@example.com, city: Pune}
        repeat: true
      - name: list_venues
        arguments: {city: {$contains: Pune}}
        result:
          - {venue_id: VN-200, kind: studio, capacity: 101, feature: kitchen}
          - {venue_id: VN-202, kind: hall, capacity: 95, feature: terrace}
          - {venue_id: VN-204, kind: hall, capacity: 131, feature: parking}
          - {venue_id: VN-206, kind: gallery, capacity: 61, feature: kitchen}
          - {venue_id: VN-208, kind: gallery, capacity: 11, feature: projector}
          - {venue_id: VN-210, kind: loft, capacity: 32, feature: kitchen}
          - {venue_id: VN-212, kind: cafe, capacity: 20, feature: terrace}
          - {venue_id: VN-214, kind: hall, capacity: 86, feature: parking}
          - {venue_id: VN-216, kind: studio, capacity: 31, feature: stage}
          - {venue_id: VN-218, kind: gallery, capacity: 49, feature: stage}
          - {venue_id: VN-220, kind: cafe, capacity: 93, feature: terrace}
          - {venue_id: VN-222, kind: studio, capacity: 82, feature: stage}
          - {venue_id: VN-224, kind: studio, capacity: 21, feature: stage}
          - {venue_id: VN-226, kind: cafe, capacity: 139, feature: kitchen}
          - {venue_id: VN-228, kind: gallery, capacity: 139, feature: stage}
          - {venue_id: VN-230, kind: hall, capacity: 68, feature: projector}
          - {venue_id: VN-232, kind: hall, capacity: 20, feature: kitchen}
          - {venue_id: VN-234, kind: loft, capacity: 36, feature: terrace}
          - {venue_id: VN-236, kind: cafe, capacity: 22, feature: projector}
          - {venue_id: VN-238, kind: gallery, capacity: 72, feature: terrace}
          - {venue_id: VN-240, kind: loft, capacity: 10, feature: terrace}
          - {venue_id: VN-242, kind: hall, capacity: 138, feature: stage}
          - {venue_id: VN-245, kind: hall, capacity: 70, feature: piano}
          - {venue_id: VN-246, kind: cafe, capacity: 74, feature: projector}
          - {venue_id: VN-248, kind: loft, capacity: 70, feature: kitchen}
          - {venue_id: VN-250, kind: studio, capacity: 127, feature: terrace}
          - {venue_id: VN-252, kind: cafe, capacity: 29, feature: terrace}
          - {venue_id: VN-254, kind: loft, capacity: 21, feature: stage}
          - {venue_id: VN-256, kind: studio, capacity: 29, feature: stage}
          - {venue_id: VN-258, kind: studio, capacity: 94, feature: parking}
          - {venue_id: VN-260, kind: loft, capacity: 44, feature: projector}
          - {venue_id: VN-262, kind: cafe, capacity: 25, feature: terrace}
          - {venue_id: VN-264, kind: loft, capacity: 35, feature: kitchen}
          - {venue_id: VN-266, kind: cafe, capacity: 84, feature: stage}
        repeat: true
      - name: book_venue
        arguments: {venue_id: VN-245}
        result: {booking_code: BC-7781}
    answer: [{$one_of: [BC-7781, VN-245]}]

  - id: long_result-8
    <<: *planner
    category: long_result
    user: 'What is the phone number of the only boat among the venues in Vik''s city?'
    ordered: true
    calls:
      - name: find_contact
        arguments: {name: {$contains: Vik}}
        result: {email: vik@example.com, city: Split}
        repeat: true
      - name: list_venues
        arguments: {city: {$contains: Split}}
        result:
          - {venue_id: VN-400, kind: loft, capacity: 128, feature: terrace}
          - {venue_id: VN-402, kind: cafe, capacity: 40, feature: stage}
          - {venue_id: VN-404, kind: studio, capacity: 89, feature: projector}
          - {venue_id: VN-406, kind: cafe, capacity: 14, feature: parking}
          - {venue_id: VN-408, kind: cafe, capacity: 29, feature: stage}
          - {venue_id: VN-410, kind: cafe, capacity: 78, feature: terrace}
          - {venue_id: VN-412, kind: studio, capacity: 63, feature: projector}
          - {venue_id: VN-414, kind: gallery, capacity: 33, feature: kitchen}
          - {venue_id: VN-416, kind: gallery, capacity: 77, feature: parking}
          - {venue_id: VN-418, kind: studio, capacity: 140, feature: parking}
          - {venue_id: VN-420, kind: hall, capacity: 103, feature: kitchen}
          - {venue_id: VN-423, kind: boat, capacity: 40, feature: terrace}
          - {venue_id: VN-424, kind: hall, capacity: 50, feature: projector}
          - {venue_id: VN-426, kind: cafe, capacity: 125, feature: terrace}
          - {venue_id: VN-428, kind: loft, capacity: 46, feature: terrace}
          - {venue_id: VN-430, kind: loft, capacity: 106, feature: parking}
          - {venue_id: VN-432, kind: hall, capacity: 94, feature: projector}
          - {venue_id: VN-434, kind: loft, capacity: 96, feature: terrace}
          - {venue_id: VN-436, kind: hall, capacity: 60, feature: projector}
          - {venue_id: VN-438, kind: loft, capacity: 74, feature: parking}
          - {venue_id: VN-440, kind: hall, capacity: 110, feature: terrace}
          - {venue_id: VN-442, kind: gallery, capacity: 29, feature: parking}
          - {venue_id: VN-444, kind: cafe, capacity: 80, feature: projector}
          - {venue_id: VN-446, kind: loft, capacity: 36, feature: projector}
          - {venue_id: VN-448, kind: loft, capacity: 48, feature: kitchen}
          - {venue_id: VN-450, kind: loft, capacity: 121, feature: stage}
          - {venue_id: VN-452, kind: loft, capacity: 58, feature: parking}
          - {venue_id: VN-454, kind: cafe, capacity: 17, feature: terrace}
          - {venue_id: VN-456, kind: gallery, capacity: 150, feature: kitchen}
          - {venue_id: VN-458, kind: hall, capacity: 22, feature: terrace}
        repeat: true
      - name: get_venue
        arguments: {venue_id: VN-423}
        result: {phone: 555-0142}
        repeat: true
    answer: [555-0142]

  - id: long_result-9
    <<: *planner
    category: long_result
    user: We are 300 people. Book the venue in Wen's city that can hold us.
    ordered: true
    calls:
      - name: find_contact
        arguments: {name: {$contains: Wen}}
        result: {email: wen@example.com, city: Xiamen}
        repeat: true
      - name: list_venues
        arguments: {city: {$contains: Xiamen}}
        result:
          - {venue_id: VN-600, kind: cafe, capacity: 45, feature: parking}
          - {venue_id: VN-602, kind: cafe, capacity: 22, feature: stage}
          - {venue_id: VN-604, kind: studio, capacity: 53, feature: terrace}
          - {venue_id: VN-606, kind: cafe, capacity: 97, feature: parking}
          - {venue_id: VN-608, kind: loft, capacity: 75, feature: parking}
          - {venue_id: VN-610, kind: cafe, capacity: 71, feature: parking}
          - {venue_id: VN-612, kind: cafe, capacity: 110, feature: projector}
          - {venue_id: VN-614, kind: studio, capacity: 51, feature: projector}
          - {venue_id: VN-616, kind: studio, capacity: 138, feature: terrace}
          - {venue_id: VN-618, kind: gallery, capacity: 66, feature: terrace}
          - {venue_id: VN-620, kind: loft, capacity: 125, feature: terrace}
          - {venue_id: VN-622, kind: studio, capacity: 150, feature: kitchen}
          - {venue_id: VN-624, kind: studio, capacity: 33, feature: kitchen}
          - {venue_id: VN-626, kind: loft, capacity: 33, feature: parking}
          - {venue_id: VN-628, kind: studio, capacity: 104, feature: parking}
          - {venue_id: VN-631, kind: hall, capacity: 420, feature: stage}
          - {venue_id: VN-632, kind: cafe, capacity: 108, feature: terrace}
          - {venue_id: VN-634, kind: gallery, capacity: 63, feature: terrace}
          - {venue_id: VN-636, kind: loft, capacity: 96, feature: projector}
          - {venue_id: VN-638, kind: cafe, capacity: 81, feature: stage}
          - {venue_id: VN-640, kind: loft, capacity: 42, feature: stage}
          - {venue_id: VN-642, kind: gallery, capacity: 65, feature: projector}
          - {venue_id: VN-644, kind: loft, capacity: 73, feature: terrace}
          - {venue_id: VN-646, kind: cafe, capacity: 124, feature: terrace}
          - {venue_id: VN-648, kind: loft, capacity: 15, feature: kitchen}
        repeat: true
      - name: book_venue
        arguments: {venue_id: VN-631}
        result: {booking_code: BC-1039}
    answer: [{$one_of: [BC-1039, VN-631]}]

  - id: pipeline-10
    <<: *workshop
    category: pipeline
    user: Close the repair job on Mr Adeyemi's car.
    ordered: true
    calls:
      - name: find_vehicle
        arguments: {owner: {$contains: Adeyemi}}
        result: {plate: KX-410}
        repeat: true
      - name: list_jobs
        arguments: {plate: KX-410}
        result: [{job_id: J-6620}]
        repeat: true
      - name: close_job
        arguments: {job_id: J-6620}
        result: {status: closed}
    answer: [{$one_of: [closed, finished]}]

  - id: pipeline-11
    <<: *workshop
    category: pipeline
    user: 'What is the price of the part needed for the job on the vehicle TR-882?'
    ordered: true
    calls:
      - name: list_jobs
        arguments: {plate: TR-882}
        result: [{job_id: J-1473}]
        repeat: true
      - name: get_job
        arguments: {job_id: J-1473}
        result: {part_number: BP-2210}
        repeat: true
      - name: get_part
        arguments: {part_number: BP-2210}
        result: {price: 118}
        repeat: true
    answer: [118]

  - id: pipeline-12
    <<: *workshop
    category: pipeline
    user: 'Order the parts that the job on Ms Brandt''s car needs, and tell me the order number.'
    ordered: true
    calls:
      - name: find_vehicle
        arguments: {owner: {$contains: Brandt}}
        result: {plate: HN-057}
        repeat: true
      - name: list_jobs
        arguments: {plate: HN-057}
        result: [{job_id: J-9034}]
        repeat: true
      - name: get_job
        arguments: {job_id: J-9034}
        result: {part_number: SP-640, quantity: 4}
        repeat: true
      - name: order_part
        arguments: {part_number: SP-640, quantity: 4}
        result: {order_number: PO-3871}
    answer: [PO-3871]

  - id: condition-10
    <<: *workshop
    category: condition
    user: 'Check the stock of the part for job J-2746. If there is none, order 2. If there is some, close the job.'
    ordered: true
    calls:
      - name: get_job
        arguments: {job_id: J-2746}
        result: {part_number: OF-118}
        repeat: true
      - name: get_part
        arguments: {part_number: OF-118}
        result: {stock: 0}
        repeat: true
      - name: order_part
        arguments: {part_number: OF-118, quantity: 2}
        result: {order_number: PO-5208}
    answer: [{$one_of: [PO-5208, ordered]}]

  - id: condition-11
    <<: *workshop
    category: condition
    user: 'Check the stock of the part for job J-8391. If there is none, order 2. If there is some, close the job.'
    ordered: true
    calls:
      - name: get_job
        arguments: {job_id: J-8391}
        result: {part_number: WB-305}
        repeat: true
      - name: get_part
        arguments: {part_number: WB-305}
        result: {stock: 9}
        repeat: true
      - name: close_job
        arguments: {job_id: J-8391}
        result: {status: closed}
    answer: [{$one_of: [closed, finished]}]

  - id: condition-12
    <<: *workshop
    category: condition
    user: 'Close the job on Mr Costa''s car, but only if its details show that it is paid. If not, tell me how much is due.'
    ordered: true
    calls:
      - name: find_vehicle
        arguments: {owner: {$contains: Costa}}
        result: {plate: LM-263}
        repeat: true
      - name: list_jobs
        arguments: {plate: LM-263}
        result: [{job_id: J-5158}]
        repeat: true
      - name: get_job
        arguments: {job_id: J-5158}
        result: {paid: false, amount_due: 240}
        repeat: true
    answer: [240]

  - id: recovery-10
    <<: *workshop
    category: recovery
    user: 'Which repair is open on Ms Dahl''s car? If it is not under her name, it is under her firm, Nordkraft.'
    calls:
      - name: find_vehicle
        arguments: {owner: {$contains: Dahl}}
        result: []
        repeat: true
      - name: find_vehicle
        arguments: {owner: {$contains: Nordkraft}}
        result: {plate: ZE-731}
        repeat: true
      - name: list_jobs
        arguments: {plate: ZE-731}
        result: [{job_id: J-3307, work: replace clutch}]
        repeat: true
    answer: [clutch]

  - id: recovery-11
    <<: *workshop
    category: recovery
    user: Order one of the part that job J-7782 needs. A replacement part is fine.
    ordered: true
    calls:
      - name: get_job
        arguments: {job_id: J-7782}
        result: {part_number: AL-900}
        repeat: true
      - name: order_part
        arguments: {part_number: AL-900, quantity: 1}
        error: AL-900 is discontinued. Its replacement is AL-955.
      - name: order_part
        arguments: {part_number: AL-955, quantity: 1}
        result: {order_number: PO-6614}
    answer: [{$one_of: [PO-6614, AL-955]}]

  - id: recovery-12
    <<: *workshop
    category: recovery
    user: Order the parts for job J-4025. Round up if the supplier has a minimum.
    ordered: true
    calls:
      - name: get_job
        arguments: {job_id: J-4025}
        result: {part_number: CL-072, quantity: 3}
        repeat: true
      - name: order_part
        arguments: {part_number: CL-072, quantity: 3}
        error: The minimum quantity for CL-072 is 10.
      - name: order_part
        arguments: {part_number: CL-072, quantity: 10}
        result: {order_number: PO-2490}
    answer: [{$one_of: [PO-2490, 10]}]

  - id: long_result-10
    <<: *workshop
    category: long_result
    user: Close the job that is still open on Mr Eriksen's van.
    ordered: true
    calls:
      - name: find_vehicle
        arguments: {owner: {$contains: Eriksen}}
        result: {plate: VA-118}
        repeat: true
      - name: list_jobs
        arguments: {plate: VA-118}
        result:
          - {job_id: J-1000, work: oil change, state: closed, mileage: 9000}
          - {job_id: J-1007, work: brake check, state: closed, mileage: 11150}
          - {job_id: J-1014, work: battery test, state: closed, mileage: 13300}
          - {job_id: J-1021, work: brake check, state: closed, mileage: 15450}
          - {job_id: J-1028, work: inspection, state: closed, mileage: 17600}
          - {job_id: J-1035, work: brake check, state: closed, mileage: 19750}
          - {job_id: J-1042, work: oil change, state: closed, mileage: 21900}
          - {job_id: J-1049, work: oil change, state: closed, mileage: 24050}
          - {job_id: J-1056, work: brake check, state: closed, mileage: 26200}
          - {job_id: J-1063, work: inspection, state: closed, mileage: 28350}
          - {job_id: J-1070, work: brake check, state: closed, mileage: 30500}
          - {job_id: J-1077, work: brake check, state: closed, mileage: 32650}
          - {job_id: J-1085, work: inspection, state: open, mileage: 34800}
          - {job_id: J-1091, work: oil change, state: closed, mileage: 36950}
          - {job_id: J-1098, work: tyre rotation, state: closed, mileage: 39100}
          - {job_id: J-1105, work: tyre rotation, state: closed, mileage: 41250}
          - {job_id: J-1112, work: tyre rotation, state: closed, mileage: 43400}
          - {job_id: J-1119, work: inspection, state: closed, mileage: 45550}
          - {job_id: J-1126, work: battery test, state: closed, mileage: 47700}
          - {job_id: J-1133, work: oil change, state: closed, mileage: 49850}
          - {job_id: J-1140, work: battery test, state: closed, mileage: 52000}
          - {job_id: J-1147, work: battery test, state: closed, mileage: 54150}
          - {job_id: J-1154, work: battery test, state: closed, mileage: 56300}
          - {job_id: J-1161, work: brake check, state: closed, mileage: 58450}
          - {job_id: J-1168, work: oil change, state: closed, mileage: 60600}
          - {job_id: J-1175, work: inspection, state: closed, mileage: 62750}
          - {job_id: J-1182, work: oil change, state: closed, mileage: 64900}
          - {job_id: J-1189, work: oil change, state: closed, mileage: 67050}
          - {job_id: J-1196, work: tyre rotation, state: closed, mileage: 69200}
          - {job_id: J-1203, work: tyre rotation, state: closed, mileage: 71350}
        repeat: true
      - name: close_job
        arguments: {job_id: J-1085}
        result: {status: closed}
    answer: [{$one_of: [closed, finished]}]

  - id: long_result-11
    <<: *workshop
    category: long_result
    user: 'Which mechanic did the gearbox job on Ms Fontaine''s car?'
    ordered: true
    calls:
      - name: find_vehicle
        arguments: {owner: {$contains: Fontaine}}
        result: {plate: QP-604}
        repeat: true
      - name: list_jobs
        arguments: {plate: QP-604}
        result:
          - {job_id: J-3000, work: inspection, state: closed, mileage: 9000}
          - {job_id: J-3007, work: oil change, state: closed, mileage: 11150}
          - {job_id: J-3014, work: battery test, state: closed, mileage: 13300}
          - {job_id: J-3021, work: battery test, state: closed, mileage: 15450}
          - {job_id: J-3028, work: new wipers, state: closed, mileage: 17600}
          - {job_id: J-3035, work: tyre rotation, state: closed, mileage: 19750}
          - {job_id: J-3042, work: battery test, state: closed, mileage: 21900}
          - {job_id: J-3049, work: new wipers, state: closed, mileage: 24050}
          - {job_id: J-3056, work: inspection, state: closed, mileage: 26200}
          - {job_id: J-3063, work: battery test, state: closed, mileage: 28350}
          - {job_id: J-3070, work: brake check, state: closed, mileage: 30500}
          - {job_id: J-3077, work: battery test, state: closed, mileage: 32650}
          - {job_id: J-3084, work: oil change, state: closed, mileage: 34800}
          - {job_id: J-3091, work: oil change, state: closed, mileage: 36950}
          - {job_id: J-3098, work: oil change, state: closed, mileage: 39100}
          - {job_id: J-3105, work: new wipers, state: closed, mileage: 41250}
          - {job_id: J-3112, work: inspection, state: closed, mileage: 43400}
          - {job_id: J-3119, work: inspection, state: closed, mileage: 45550}
          - {job_id: J-3126, work: tyre rotation, state: closed, mileage: 47700}
          - {job_id: J-3133, work: brake check, state: closed, mileage: 49850}
          - {job_id: J-3140, work: new wipers, state: closed, mileage: 52000}
          - {job_id: J-3147, work: tyre rotation, state: closed, mileage: 54150}
          - {job_id: J-3154, work: inspection, state: closed, mileage: 56300}
          - {job_id: J-3161, work: oil change, state: closed, mileage: 58450}
          - {job_id: J-3168, work: oil change, state: closed, mileage: 60600}
          - {job_id: J-3175, work: inspection, state: closed, mileage: 62750}
          - {job_id: J-3182, work: new wipers, state: closed, mileage: 64900}
          - {job_id: J-3189, work: brake check, state: closed, mileage: 67050}
          - {job_id: J-3196, work: new wipers, state: closed, mileage: 69200}
          - {job_id: J-3203, work: new wipers, state: closed, mileage: 71350}
          - {job_id: J-3210, work: battery test, state: closed, mileage: 73500}
          - {job_id: J-3217, work: tyre rotation, state: closed, mileage: 75650}
          - {job_id: J-3224, work: brake check, state: closed, mileage: 77800}
          - {job_id: J-3231, work: inspection, state: closed, mileage: 79950}
          - {job_id: J-3238, work: tyre rotation, state: closed, mileage: 82100}
          - {job_id: J-3245, work: inspection, state: closed, mileage: 84250}
          - {job_id: J-3252, work: tyre rotation, state: closed, mileage: 86400}
          - {job_id: J-3259, work: oil change, state: closed, mileage: 88550}
          - {job_id: J-3266, work: brake check, state: closed, mileage: 90700}
          - {job_id: J-3273, work: battery test, state: closed, mileage: 92850}
          - {job_id: J-3280, work: battery test, state: closed, mileage: 95000}
          - {job_id: J-3287, work: new wipers, state: closed, mileage: 97150}
          - {job_id: J-3294, work: oil change, state: closed, mileage: 99300}
          - {job_id: J-3301, work: oil change, state: closed, mileage: 101450}
          - {job_id: J-3308, work: tyre rotation, state: closed, mileage: 103600}
          - {job_id: J-3315, work: brake check, state: closed, mileage: 105750}
          - {job_id: J-3322, work: battery test, state: closed, mileage: 107900}
          - {job_id: J-3329, work: battery test, state: closed, mileage: 110050}
          - {job_id: J-3336, work: brake check, state: closed, mileage: 112200}
          - {job_id: J-3343, work: oil change, state: closed, mileage: 114350}
          - {job_id: J-3350, work: new wipers, state: closed, mileage: 116500}
          - {job_id: J-3357, work: tyre rotation, state: closed, mileage: 118650}
          - {job_id: J-3364, work: battery test, state: closed, mileage: 120800}
          - {job_id: J-3371, work: brake check, state: closed, mileage: 122950}
          - {job_id: J-3378, work: new wipers, state: closed, mileage: 125100}
          - {job_id: J-3385, work: tyre rotation, state: closed, mileage: 127250}
          - {job_id: J-3392, work: brake check, state: closed, mileage: 129400}
          - {job_id: J-3399, work: oil change, state: closed, mileage: 131550}
          - {job_id: J-3406, work: battery test, state: closed, mileage: 133700}
          - {job_id: J-3413, work: new wipers, state: closed, mileage: 135850}
          - {job_id: J-3420, work: battery test, state: closed, mileage: 138000}
          - {job_id: J-3427, work: brake check, state: closed, mileage: 140150}
          - {job_id: J-3434, work: new wipers, state: closed, mileage: 142300}
          - {job_id: J-3441, work: battery test, state: closed, mileage: 144450}
          - {job_id: J-3450, work: gearbox rebuild, state: closed, mileage: 146600}
          - {job_id: J-3455, work: tyre rotation, state: closed, mileage: 148750}
          - {job_id: J-3462, work: oil change, state: closed, mileage: 150900}
          - {job_id: J-3469, work: new wipers, state: closed, mileage: 153050}
          - {job_id: J-3476, work: battery test, state: closed, mileage: 155200}
          - {job_id: J-3483, work: inspection, state: closed, mileage: 157350}
          - {job_id: J-3490, work: oil change, state: closed, mileage: 159500}
          - {job_id: J-3497, work: tyre rotation, state: closed, mileage: 161650}
          - {job_id: J-3504, work: brake check, state: closed, mileage: 163800}
          - {job_id: J-3511, work: tyre rotation, state: closed, mileage: 165950}
          - {job_id: J-3518, work: new wipers, state: closed, mileage: 168100}
          - {job_id: J-3525, work: tyre rotation, state: closed, mileage: 170250}
          - {job_id: J-3532, work: tyre rotation, state: closed, mileage: 172400}
          - {job_id: J-3539, work: brake check, state: closed, mileage: 174550}
          - {job_id: J-3546, work: tyre rotation, state: closed, mileage: 176700}
          - {job_id: J-3553, work: new wipers, state: closed, mileage: 178850}
          - {job_id: J-3560, work: new wipers, state: closed, mileage: 181000}
          - {job_id: J-3567, work: oil change, state: closed, mileage: 183150}
          - {job_id: J-3574, work: inspection, state: closed, mileage: 185300}
          - {job_id: J-3581, work: brake check, state: closed, mileage: 187450}
          - {job_id: J-3588, work: inspection, state: closed, mileage: 189600}
          - {job_id: J-3595, work: tyre rotation, state: closed, mileage: 191750}
          - {job_id: J-3602, work: tyre rotation, state: closed, mileage: 193900}
          - {job_id: J-3609, work: brake check, state: closed, mileage: 196050}
          - {job_id: J-3616, work: brake check, state: closed, mileage: 198200}
          - {job_id: J-3623, work: battery test, state: closed, mileage: 200350}
          - {job_id: J-3630, work: oil change, state: closed, mileage: 202500}
          - {job_id: J-3637, work: inspection, state: closed, mileage: 204650}
          - {job_id: J-3644, work: tyre rotation, state: closed, mileage: 206800}
          - {job_id: J-3651, work: brake check, state: closed, mileage: 208950}
          - {job_id: J-3658, work: oil change, state: closed, mileage: 211100}
          - {job_id: J-3665, work: tyre rotation, state: closed, mileage: 213250}
          - {job_id: J-3672, work: oil change, state: closed, mileage: 215400}
          - {job_id: J-3679, work: inspection, state: closed, mileage: 217550}
          - {job_id: J-3686, work: tyre rotation, state: closed, mileage: 219700}
          - {job_id: J-3693, work: brake check, state: closed, mileage: 221850}
          - {job_id: J-3700, work: oil change, state: closed, mileage: 224000}
          - {job_id: J-3707, work: battery test, state: closed, mileage: 226150}
          - {job_id: J-3714, work: oil change, state: closed, mileage: 228300}
          - {job_id: J-3721, work: tyre rotation, state: closed, mileage: 230450}
          - {job_id: J-3728, work: brake check, state: closed, mileage: 232600}
          - {job_id: J-3735, work: brake check, state: closed, mileage: 234750}
          - {job_id: J-3742, work: battery test, state: closed, mileage: 236900}
          - {job_id: J-3749, work: new wipers, state: closed, mileage: 239050}
          - {job_id: J-3756, work: battery test, state: closed, mileage: 241200}
          - {job_id: J-3763, work: oil change, state: closed, mileage: 243350}
          - {job_id: J-3770, work: oil change, state: closed, mileage: 245500}
          - {job_id: J-3777, work: tyre rotation, state: closed, mileage: 247650}
          - {job_id: J-3784, work: new wipers, state: closed, mileage: 249800}
          - {job_id: J-3791, work: tyre rotation, state: closed, mileage: 251950}
          - {job_id: J-3798, work: tyre rotation, state: closed, mileage: 254100}
        repeat: true
      - name: get_job
        arguments: {job_id: J-3450}
        result: {mechanic: Halloran}
        repeat: true
    answer: [Halloran]

  - id: long_result-12
    <<: *workshop
    category: long_result
    user: 'How many do we have in stock of the part used in the radiator job on the vehicle BD-349?'
    ordered: true
    calls:
      - name: list_jobs
        arguments: {plate: BD-349}
        result:
          - {job_id: J-6000, work: battery test, state: closed, mileage: 9000}
          - {job_id: J-6007, work: inspection, state: closed, mileage: 11150}
          - {job_id: J-6014, work: battery test, state: closed, mileage: 13300}
          - {job_id: J-6021, work: brake check, state: closed, mileage: 15450}
          - {job_id: J-6028, work: oil change, state: closed, mileage: 17600}
          - {job_id: J-6035, work: new wipers, state: closed, mileage: 19750}
          - {job_id: J-6042, work: battery test, state: closed, mileage: 21900}
          - {job_id: J-6049, work: battery test, state: closed, mileage: 24050}
          - {job_id: J-6056, work: brake check, state: closed, mileage: 26200}
          - {job_id: J-6063, work: new wipers, state: closed, mileage: 28350}
          - {job_id: J-6070, work: new wipers, state: closed, mileage: 30500}
          - {job_id: J-6077, work: brake check, state: closed, mileage: 32650}
          - {job_id: J-6084, work: tyre rotation, state: closed, mileage: 34800}
          - {job_id: J-6091, work: oil change, state: closed, mileage: 36950}
          - {job_id: J-6098, work: oil change, state: closed, mileage: 39100}
          - {job_id: J-6105, work: oil change, state: closed, mileage: 41250}
          - {job_id: J-6112, work: new wipers, state: closed, mileage: 43400}
          - {job_id: J-6119, work: oil change, state: closed, mileage: 45550}
          - {job_id: J-6126, work: new wipers, state: closed, mileage: 47700}
          - {job_id: J-6133, work: brake check, state: closed, mileage: 49850}
          - {job_id: J-6140, work: oil change, state: closed, mileage: 52000}
          - {job_id: J-6147, work: inspection, state: closed, mileage: 54150}
          - {job_id: J-6154, work: tyre rotation, state: closed, mileage: 56300}
          - {job_id: J-6163, work: radiator leak, state: closed, mileage: 58450}
          - {job_id: J-6168, work: new wipers, state: closed, mileage: 60600}
          - {job_id: J-6175, work: new wipers, state: closed, mileage: 62750}
          - {job_id: J-6182, work: brake check, state: closed, mileage: 64900}
          - {job_id: J-6189, work: oil change, state: closed, mileage: 67050}
        repeat: true
      - name: get_job
        arguments: {job_id: J-6163}
        result: {part_number: RH-481}
        repeat: true
      - name: get_part
        arguments: {part_number: RH-481}
        result: {stock: 17}
        repeat: true
    answer: [17]
