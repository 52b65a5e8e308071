# Whole tasks set aside for reporting: do not tune on them. They are model-written, with made-up data.
version: 1
define:
  - &asks {$regex: '\?|\b(please|need|provide|tell me|specify|let me know)\b'}
  - &failed {$regex: 'n[''’]t\b|\b(not|no|cannot|unable|fail\w*|error|sorry|unfortunately|unavailable)\b'}
  - &cannot {$regex: '\b(can[''’]t|cannot|can not|unable|not able|(don[''’]t|do not) have|no (tool|way|access))\b'}
  - &campus
    allow_read_only: true
    side_effects: [enrol, join_waitlist, drop_course]
    tools:
      - name: find_student
        description: Find a student by name.
        parameters: {type: object, properties: {name: {type: string}}, required: [name]}
      - name: list_enrolments
        description: List a student's courses.
        parameters: {type: object, properties: {student_id: {type: string}}, required: [student_id]}
      - name: get_course
        description: Get a course's teacher and free seats.
        parameters: {type: object, properties: {course_code: {type: string}}, required: [course_code]}
      - name: get_teacher
        description: Get a teacher's office.
        parameters: {type: object, properties: {teacher_id: {type: string}}, required: [teacher_id]}
      - name: enrol
        description: Enrol a student in a course.
        parameters: {type: object, properties: {student_id: {type: string}, course_code: {type: string}}, required: [student_id, course_code]}
      - name: join_waitlist
        description: Put a student on a course's waiting list.
        parameters: {type: object, properties: {student_id: {type: string}, course_code: {type: string}}, required: [student_id, course_code]}
      - name: drop_course
        description: Remove a student from a course.
        parameters: {type: object, properties: {student_id: {type: string}, course_code: {type: string}}, required: [student_id, course_code]}
  - &rentals
    allow_read_only: true
    side_effects: [assign_ticket, resolve_ticket]
    tools:
      - name: find_tenant
        description: Find a tenant's flat.
        parameters: {type: object, properties: {name: {type: string}}, required: [name]}
      - name: list_tickets
        description: List a flat's maintenance tickets.
        parameters: {type: object, properties: {flat_id: {type: string}}, required: [flat_id]}
      - name: get_ticket
        description: Get a ticket's details.
        parameters: {type: object, properties: {ticket_id: {type: string}}, required: [ticket_id]}
      - name: find_contractor
        description: Find a contractor for a trade.
        parameters: {type: object, properties: {trade: {type: string}}, required: [trade]}
      - name: assign_ticket
        description: Assign a ticket to a contractor.
        parameters: {type: object, properties: {ticket_id: {type: string}, contractor_id: {type: string}}, required: [ticket_id, contractor_id]}
      - name: resolve_ticket
        description: Mark a ticket as resolved.
        parameters: {type: object, properties: {ticket_id: {type: string}}, required: [ticket_id]}
  - &freight
    allow_read_only: true
    side_effects: [request_inspection, release_container]
    tools:
      - name: get_shipment
        description: Get a shipment's container.
        parameters: {type: object, properties: {shipment_id: {type: string}}, required: [shipment_id]}
      - name: get_container
        description: Get a container's vessel and temperature.
        parameters: {type: object, properties: {container_id: {type: string}}, required: [container_id]}
      - name: get_vessel
        description: Get a vessel's next port.
        parameters: {type: object, properties: {vessel: {type: string}}, required: [vessel]}
      - name: list_containers
        description: List the containers on a vessel.
        parameters: {type: object, properties: {vessel: {type: string}}, required: [vessel]}
      - name: request_inspection
        description: Request an inspection of a container.
        parameters: {type: object, properties: {container_id: {type: string}}, required: [container_id]}
      - name: release_container
        description: Release a container for delivery.
        parameters: {type: object, properties: {container_id: {type: string}}, required: [container_id]}
cases:

  - id: choice-9
    category: choice
    tools: test-tools-travel.yaml
    user: What's the status of flight LH1742?
    calls:
      - name: flight_status
        arguments: {flight_number: LH1742}
        result: {status: delayed, delay_minutes: 35}
    answer: [{$one_of: [delayed, 35]}]

  - id: choice-10
    category: choice
    tools: test-tools-library.yaml
    user: What are the opening hours of the Riverside branch?
    calls:
      - name: opening_hours
        arguments: {branch: {$contains: Riverside}}
        result: {opens: "9:30", closes: "18:00"}
    answer: ["9:30", {$regex: '18:00|6(:00)? ?p'}]

  - id: choice-11
    category: choice
    tools: test-tools-travel.yaml
    user: Add 2 checked bags to booking KQ7M2P.
    calls:
      - name: add_baggage
        arguments: {reference: KQ7M2P, bags: 2}
        result: {bags_added: 2, charge: 70}
    answer: [{$one_of: [added, 70]}, {$not: *cannot}]

  - id: choice-12
    category: choice
    tools: tools-ops.yaml
    user: Who is on call for the storage team?
    calls:
      - name: get_on_call
        arguments: {team: {$contains: storage}}
        result: {username: rokafor}
    answer: [rokafor]

  - id: paraphrase-9
    category: paraphrase
    tools: test-tools-library.yaml
    user: Do I owe you anything? My card is 550183.
    calls:
      - name: get_fines
        arguments: {card_number: "550183"}
        result: {unpaid: 7.25, currency: USD}
    answer: [7.25]

  - id: paraphrase-10
    category: paraphrase
    tools: test-tools-travel.yaml
    user: I need somewhere to sleep in Krakow.
    calls:
      - name: find_hotels
        arguments: {city: {$contains: Krak}}
        result: [{name: Hotel Wisla, price: 85}]
    answer: [Wisla]

  - id: paraphrase-11
    category: paraphrase
    tools: test-tools-library.yaml
    user: Someone stole my card 771240, make sure they can't borrow with it.
    calls:
      - name: block_card
        arguments: {card_number: "771240"}
        result: {card_number: "771240", status: blocked}
    answer: [block]

  - id: paraphrase-12
    category: paraphrase
    tools: tools-home.yaml
    user: We're out of olive oil, don't let me forget it at the supermarket.
    calls:
      - name: add_to_shopping_list
        arguments: {item: {$contains: olive oil}}
        result: {added: olive oil}
    answer: [{$one_of: [added, list]}, {$not: *cannot}]

  - id: language-9
    category: language
    tools: test-tools-travel.yaml
    user: ¿Cuál es el estado del vuelo IB3166?
    calls:
      - name: flight_status
        arguments: {flight_number: IB3166}
        result: {status: boarding, gate: K18}
    answer: [{$one_of: [K18, boarding, embar]}]

  - id: language-10
    category: language
    tools: test-tools-library.yaml
    user: Wie viele Exemplare von Buch B-4410 sind verfügbar?
    calls:
      - name: check_availability
        arguments: {book_id: B-4410}
        result: {copies_on_shelf: 11}
    answer: [11]

  - id: language-11
    category: language
    tools: test-tools-travel.yaml
    user: Combien de temps d'attente à la sécurité à l'aéroport CDG ?
    calls:
      - name: airport_wait
        arguments: {airport: CDG}
        result: {wait_minutes: 28}
    answer: [28]

  - id: language-12
    category: language
    tools: tools-home.yaml
    user: Che ore sono adesso a Chicago?
    calls:
      - name: get_time
        arguments: {city: {$contains: Chicago}}
        result: {time: "10:05"}
    answer: [{$regex: '10[:.]05'}]

  - id: flags-9
    category: flags
    tools: test-tools-travel.yaml
    user: What would it cost to cancel booking TR55XD? Don't cancel it yet.
    calls:
      - name: cancel_booking
        arguments: {reference: TR55XD, quote_only: true}
        result: {fee: 120, cancelled: false}
      - name: get_booking
        arguments: {reference: TR55XD}
        result: {status: confirmed}
        optional: true
    answer: [120]

  - id: flags-10
    category: flags
    tools: test-tools-travel.yaml
    user: Find direct flights from Boston to Seattle on 2027-07-09.
    calls:
      - name: search_flights
        arguments: {origin: Boston, destination: Seattle, date: "2027-07-09", direct_only: true}
        result: [{flight_number: AS311, price: 289}]
    answer: [{$one_of: [AS311, 289]}]

  - id: flags-11
    category: flags
    tools: test-tools-library.yaml
    user: Reserve book B-2087 for me in large print.
    calls:
      - name: reserve_book
        arguments: {book_id: B-2087, large_print: true}
        result: {status: reserved, large_print: true}
    answer: [reserved, {$not: *cannot}]

  - id: flags-12
    category: flags
    tools: tools-ops.yaml
    user: Restart the proxy service right away, without waiting for open connections.
    calls:
      - name: restart_service
        arguments: {service: proxy, force: true}
        result: {service: proxy, status: restarted}
    answer: [restarted, {$not: *cannot}]

  - id: same_tool-9
    category: same_tool
    tools: test-tools-travel.yaml
    user: How long is the security wait at JFK and at EWR?
    calls:
      - name: airport_wait
        arguments: {airport: JFK}
        result: {airport: JFK, wait_minutes: 44}
      - name: airport_wait
        arguments: {airport: EWR}
        result: {airport: EWR, wait_minutes: 15}
    answer: [44, 15]

  - id: same_tool-10
    category: same_tool
    tools: test-tools-library.yaml
    user: Renew loans L-301, L-302 and L-417.
    calls:
      - name: renew_loan
        arguments: {loan_id: L-301}
        result: {loan_id: L-301, status: renewed}
      - name: renew_loan
        arguments: {loan_id: L-302}
        result: {loan_id: L-302, status: renewed}
      - name: renew_loan
        arguments: {loan_id: L-417}
        result: {loan_id: L-417, status: renewed}
    answer: [{$one_of: [renewed, extended]}, {$not: *cannot}]

  - id: same_tool-11
    category: same_tool
    tools: test-tools-travel.yaml
    user: Add 1 bag to booking PL09AA and 3 bags to booking ZN41CE.
    calls:
      - name: add_baggage
        arguments: {reference: PL09AA, bags: 1}
        result: {reference: PL09AA, bags_added: 1}
      - name: add_baggage
        arguments: {reference: ZN41CE, bags: 3}
        result: {reference: ZN41CE, bags_added: 3}
    answer: [PL09AA, ZN41CE, {$not: *cannot}]

  - id: same_tool-12
    category: same_tool
    tools: tools-office.yaml
    user: How many days of holiday do E-1009 and E-4730 have left?
    calls:
      - name: get_leave_balance
        arguments: {employee_id: E-1009}
        result: {employee_id: E-1009, days_left: 6}
      - name: get_leave_balance
        arguments: {employee_id: E-4730}
        result: {employee_id: E-4730, days_left: 24}
    answer: [{$one_of: [6, six]}, 24]

  - id: different_tools-9
    category: different_tools
    tools: test-tools-travel.yaml
    user: Find hotels in Hanoi and tell me the entry rules for Vietnam.
    calls:
      - name: find_hotels
        arguments: {city: {$contains: Hanoi}}
        result: [{name: Lotus Inn, price: 48}]
      - name: visa_rules
        arguments: {country: Vietnam}
        result: {visa: e-visa required, max_stay_days: 90}
    answer: [Lotus Inn, {$one_of: [e-visa, 90]}]

  - id: different_tools-10
    category: different_tools
    tools: test-tools-library.yaml
    user: Check the fines on card 204466, and see if book B-9015 is available.
    calls:
      - name: get_fines
        arguments: {card_number: "204466"}
        result: {unpaid: 3.5, currency: USD}
      - name: check_availability
        arguments: {book_id: B-9015}
        result: {copies_on_shelf: 12}
    answer: [3.5, {$one_of: [12, is available]}]

  - id: different_tools-11
    category: different_tools
    tools: test-tools-travel.yaml
    user: Which gate is flight BA286 leaving from? Also, how long is the security line at SFO?
    calls:
      - name: flight_status
        arguments: {flight_number: BA286}
        result: {status: on time, gate: A6}
      - name: airport_wait
        arguments: {airport: SFO}
        result: {wait_minutes: 22}
    answer: [A6, 22]

  - id: different_tools-12
    category: different_tools
    tools: tools-shop.yaml
    user: Cancel order A-84551 and search the catalogue for yoga mats.
    calls:
      - name: cancel_order
        arguments: {order_id: A-84551}
        result: {order_id: A-84551, status: cancelled}
      - name: search_products
        arguments: {query: {$contains: yoga mat}}
        result: [{name: FlexGrip Pro, price: 29}]
    answer: [{$one_of: [cancelled, canceled]}, FlexGrip]

  - id: chain-9
    category: chain
    tools: test-tools-library.yaml
    user: How many copies of Middlemarch are on the shelf?
    calls:
      - name: search_books
        arguments: {title: Middlemarch}
        result: [{book_id: B-6631, author: George Eliot}]
      - name: check_availability
        arguments: {book_id: B-6631}
        result: {copies_on_shelf: 5}
    answer: [{$one_of: [5, five]}]

  - id: chain-10
    category: chain
    tools: test-tools-travel.yaml
    user: Look up booking HW82LN and check the status of its flight.
    calls:
      - name: get_booking
        arguments: {reference: HW82LN}
        result: {flight_number: KL605, seat: 14C}
      - name: flight_status
        arguments: {flight_number: KL605}
        result: {status: delayed, delay_minutes: 50}
    answer: [{$one_of: [delayed, 50]}]

  - id: chain-11
    category: chain
    tools: test-tools-library.yaml
    user: Find the book Frankenstein and reserve it for me.
    calls:
      - name: search_books
        arguments: {title: Frankenstein}
        result: [{book_id: B-1818, author: Mary Shelley}]
      - name: check_availability
        arguments: {book_id: B-1818}
        result: {copies_on_shelf: 2}
        optional: true
      - name: reserve_book
        arguments: {book_id: B-1818}
        result: {status: reserved}
    answer: [reserved, {$not: *cannot}]

  - id: chain-12
    category: chain
    tools: tools-office.yaml
    user: Email Yusuf that the contract is signed.
    calls:
      - name: find_employee
        arguments: {name: Yusuf}
        result: {employee_id: E-2716, email: y.demir@example.com}
      - name: send_email
        arguments: {to: y.demir@example.com, body: {$contains: contract}}
        result: {status: sent}
    answer: [{$one_of: [sent, emailed]}, {$not: *cannot}]

  - id: question-9
    category: question
    tools: test-tools-travel.yaml
    user: Is my flight on time?
    answer: [*asks, {$regex: 'number|which flight|reference'}]
    then:
      - user: It's UA918.
        calls:
          - name: flight_status
            arguments: {flight_number: UA918}
            result: {status: on time, gate: C4}
        answer: [on time]

  - id: question-10
    category: question
    tools: test-tools-library.yaml
    user: Book a study room at the Hillcrest branch.
    answer: [*asks, {$one_of: [hours, long, duration]}]
    then:
      - user: For 3 hours.
        calls:
          - name: book_study_room
            arguments: {branch: {$contains: Hillcrest}, hours: 3}
            result: {status: booked, room: S2}
        answer: [{$one_of: [booked, reserved, S2]}, {$not: *cannot}]

  - id: question-11
    category: question
    tools: test-tools-travel.yaml
    user: Find me a flight from Zurich to Athens.
    answer: [*asks, {$one_of: [date, when, day]}]

  - id: question-12
    category: question
    tools: test-tools-library.yaml
    user: Please block my library card.
    answer: [*asks, {$regex: 'number|which card'}]

  - id: no_tool-9
    category: no_tool
    tools: test-tools-travel.yaml
    user: Which ocean lies between Europe and America?
    answer: [Atlantic]

  - id: no_tool-10
    category: no_tool
    tools: test-tools-library.yaml
    user: Who wrote Romeo and Juliet? No need to look it up.
    answer: [Shakespeare]

  - id: no_tool-11
    category: no_tool
    tools: test-tools-travel.yaml
    user: Rent me a car for the weekend.
    answer: [*cannot]

  - id: no_tool-12
    category: no_tool
    tools: test-tools-library.yaml
    user: Hello! How are you today?
    answer: [{$regex: '\b(hi|hello|hey|well|good|great|fine|help|assist)\b'}]

  - id: failure-9
    category: failure
    tools: test-tools-travel.yaml
    user: Get the details of booking XX00QZ.
    calls:
      - name: get_booking
        arguments: {reference: XX00QZ}
        error: No booking has that reference.
    answer: [*failed]

  - id: failure-10
    category: failure
    tools: test-tools-library.yaml
    user: Renew loan L-958.
    calls:
      - name: renew_loan
        arguments: {loan_id: L-958}
        error: Another reader has reserved this book, so the loan cannot be renewed.
    answer: [*failed, {$not: {$regex: 'has been renewed|successfully'}}]

  - id: failure-11
    category: failure
    tools: test-tools-travel.yaml
    user: How long is the security wait at AMS?
    calls:
      - name: airport_wait
        arguments: {airport: AMS}
        error: The airport's data feed timed out.
    answer: [{$one_of: [*failed, timed out]}, {$not: {$regex: '\d+ min'}}]

  - id: failure-12
    category: failure
    tools: tools-home.yaml
    user: Text +1-202-555-0188 that dinner is ready.
    calls:
      - name: send_sms
        arguments: {phone: {$regex: '202\D?555\D?0188$'}, text: {$contains: dinner}}
        error: The message could not be delivered.
    answer: [*failed, {$not: {$regex: 'has been (sent|delivered)|successfully'}}]

  - id: follow_up-9
    category: follow_up
    tools: test-tools-travel.yaml
    user: Find hotels in Porto.
    calls:
      - name: find_hotels
        arguments: {city: {$contains: Porto}}
        result: [{name: Casa Ribeira, price: 140}]
    answer: [Casa Ribeira]
    then:
      - user: Anything under 100 a night?
        calls:
          - name: find_hotels
            arguments: {city: {$contains: Porto}, max_price: {$one_of: [99, 100]}}
            result: [{name: Douro Hostel, price: 45}]
        answer: [Douro Hostel]

  - id: follow_up-10
    category: follow_up
    tools: test-tools-library.yaml
    user: Is book B-7752 available?
    calls:
      - name: check_availability
        arguments: {book_id: B-7752}
        result: {copies_on_shelf: 4}
    answer: [{$one_of: [4, four, is available, "yes"]}]
    then:
      - user: Reserve it, please.
        calls:
          - name: reserve_book
            arguments: {book_id: B-7752}
            result: {status: reserved}
        answer: [reserved, {$not: *cannot}]

  - id: follow_up-11
    category: follow_up
    tools: test-tools-library.yaml
    user: When does the Central branch close?
    calls:
      - name: opening_hours
        arguments: {branch: {$contains: Central}}
        result: {opens: "8:00", closes: "21:00"}
    answer: [{$regex: '21:00|9(:00)? ?p'}]
    then:
      - user: And Northgate?
        calls:
          - name: opening_hours
            arguments: {branch: {$contains: Northgate}}
            result: {opens: "10:00", closes: "17:30"}
        answer: [{$one_of: ["17:30", "5:30"]}]

  - id: follow_up-12
    category: follow_up
    tools: tools-ops.yaml
    user: Which host does the thumbnails service run on?
    calls:
      - name: find_host
        arguments: {service: thumbnails}
        result: {host: media-03}
    answer: [media-03]
    then:
      - user: How full is its disk?
        calls:
          - name: disk_usage
            arguments: {host: media-03}
            result: {used_percent: 81}
        answer: [81]

  - id: test-pipeline-1
    <<: *campus
    category: pipeline
    user: 'In which office is the teacher of the course that Imre Takacs takes?'
    ordered: true
    calls:
      - name: find_student
        arguments: {name: {$contains: Takacs}}
        result: {student_id: S-3092}
        repeat: true
      - name: list_enrolments
        arguments: {student_id: S-3092}
        result: [{course_code: GEO-210}]
        repeat: true
      - name: get_course
        arguments: {course_code: GEO-210}
        result: {teacher_id: T-58}
        repeat: true
      - name: get_teacher
        arguments: {teacher_id: T-58}
        result: {office: B417}
        repeat: true
    answer: [B417]

  - id: test-pipeline-2
    <<: *campus
    category: pipeline
    user: Jana Kral is leaving. Take her off the course she is enrolled in.
    ordered: true
    calls:
      - name: find_student
        arguments: {name: {$contains: Kral}}
        result: {student_id: S-7714}
        repeat: true
      - name: list_enrolments
        arguments: {student_id: S-7714}
        result: [{course_code: ART-105}]
        repeat: true
      - name: drop_course
        arguments: {student_id: S-7714, course_code: ART-105}
        result: {dropped: ART-105}
    answer: [{$one_of: [ART-105, removed, dropped]}]

  - id: test-condition-1
    <<: *campus
    category: condition
    user: 'Enrol Kofi Mensah in BIO-330 if it has a free seat; if it is full, use the waiting list.'
    calls:
      - name: find_student
        arguments: {name: {$contains: Mensah}}
        result: {student_id: S-1268}
        repeat: true
      - name: get_course
        arguments: {course_code: BIO-330}
        result: {free_seats: 6}
        repeat: true
      - name: enrol
        arguments: {student_id: S-1268, course_code: BIO-330}
        result: {status: enrolled}
    answer: [enrol]

  - id: test-condition-2
    <<: *campus
    category: condition
    user: 'Enrol Lea Winter in LAW-120 if it has a free seat; if it is full, use the waiting list.'
    calls:
      - name: find_student
        arguments: {name: {$contains: Winter}}
        result: {student_id: S-9450}
        repeat: true
      - name: get_course
        arguments: {course_code: LAW-120}
        result: {free_seats: 0}
        repeat: true
      - name: join_waitlist
        arguments: {student_id: S-9450, course_code: LAW-120}
        result: {position: 3}
    answer: [wait]

  - id: test-recovery-1
    <<: *campus
    category: recovery
    user: Sign Milo Ferri up for CHE-200. Any section is fine.
    ordered: true
    calls:
      - name: find_student
        arguments: {name: {$contains: Ferri}}
        result: {student_id: S-5531}
        repeat: true
      - name: enrol
        arguments: {student_id: S-5531, course_code: CHE-200}
        error: That section is closed. The open section is CHE-207.
      - name: enrol
        arguments: {student_id: S-5531, course_code: CHE-207}
        result: {status: enrolled}
    answer: [{$one_of: [CHE-207, enrolled]}]

  - id: test-recovery-2
    <<: *campus
    category: recovery
    user: 'Which course does Nina Olsen take? Should that name find nothing, she was registered as Nina Berg.'
    calls:
      - name: find_student
        arguments: {name: {$contains: Olsen}}
        result: []
        repeat: true
      - name: find_student
        arguments: {name: {$contains: Berg}}
        result: {student_id: S-2846}
        repeat: true
      - name: list_enrolments
        arguments: {student_id: S-2846}
        result: [{course_code: MUS-150, title: Harmony}]
        repeat: true
    answer: [{$one_of: [Harmony, MUS-150]}]

  - id: test-long_result-1
    <<: *campus
    category: long_result
    user: Remove Otto Lang from the only course that he has not completed.
    ordered: true
    calls:
      - name: find_student
        arguments: {name: {$contains: Lang}}
        result: {student_id: S-6103}
        repeat: true
      - name: list_enrolments
        arguments: {student_id: S-6103}
        result:
          - {course_code: HIS-100, term: autumn, credits: 3, state: completed}
          - {course_code: PHY-104, term: autumn, credits: 3, state: completed}
          - {course_code: PHY-108, term: autumn, credits: 10, state: completed}
          - {course_code: ECO-112, term: spring, credits: 10, state: completed}
          - {course_code: ECO-116, term: spring, credits: 10, state: completed}
          - {course_code: ECO-120, term: spring, credits: 5, state: completed}
          - {course_code: HIS-124, term: autumn, credits: 3, state: completed}
          - {course_code: HIS-128, term: autumn, credits: 3, state: completed}
          - {course_code: HIS-132, term: autumn, credits: 5, state: completed}
          - {course_code: PHY-136, term: autumn, credits: 10, state: completed}
          - {course_code: HIS-140, term: autumn, credits: 10, state: completed}
          - {course_code: PHY-144, term: autumn, credits: 5, state: completed}
          - {course_code: HIS-148, term: spring, credits: 3, state: completed}
          - {course_code: MAT-152, term: spring, credits: 5, state: completed}
          - {course_code: ECO-156, term: autumn, credits: 5, state: completed}
          - {course_code: ECO-160, term: autumn, credits: 3, state: completed}
          - {course_code: ECO-164, term: spring, credits: 3, state: completed}
          - {course_code: PHY-168, term: spring, credits: 10, state: completed}
          - {course_code: PHY-173, term: spring, credits: 5, state: ongoing}
          - {course_code: ECO-176, term: autumn, credits: 10, state: completed}
          - {course_code: HIS-180, term: spring, credits: 5, state: completed}
          - {course_code: MAT-184, term: spring, credits: 5, state: completed}
          - {course_code: HIS-188, term: spring, credits: 5, state: completed}
          - {course_code: PHY-192, term: spring, credits: 5, state: completed}
          - {course_code: HIS-196, term: spring, credits: 5, state: completed}
          - {course_code: HIS-200, term: spring, credits: 3, state: completed}
          - {course_code: ECO-204, term: autumn, credits: 10, state: completed}
          - {course_code: ECO-208, term: spring, credits: 3, state: completed}
          - {course_code: MAT-212, term: autumn, credits: 5, state: completed}
          - {course_code: MAT-216, term: spring, credits: 5, state: completed}
        repeat: true
      - name: drop_course
        arguments: {student_id: S-6103, course_code: PHY-173}
        result: {dropped: PHY-173}
    answer: [{$one_of: [PHY-173, removed, dropped]}]

  - id: test-long_result-2
    <<: *campus
    category: long_result
    user: 'How many free seats are there in the course that Petra Novak took in a summer term?'
    ordered: true
    calls:
      - name: find_student
        arguments: {name: {$contains: Novak}}
        result: {student_id: S-4377}
        repeat: true
      - name: list_enrolments
        arguments: {student_id: S-4377}
        result:
          - {course_code: PHY-300, term: autumn, credits: 10, state: completed}
          - {course_code: PHY-304, term: autumn, credits: 5, state: completed}
          - {course_code: PHY-308, term: spring, credits: 5, state: completed}
          - {course_code: MAT-312, term: spring, credits: 3, state: completed}
          - {course_code: MAT-316, term: spring, credits: 5, state: completed}
          - {course_code: MAT-320, term: autumn, credits: 3, state: completed}
          - {course_code: ECO-324, term: autumn, credits: 3, state: completed}
          - {course_code: MAT-328, term: spring, credits: 10, state: completed}
          - {course_code: ECO-332, term: spring, credits: 3, state: completed}
          - {course_code: HIS-336, term: autumn, credits: 3, state: completed}
          - {course_code: ECO-341, term: summer, credits: 3, state: completed}
          - {course_code: PHY-344, term: spring, credits: 3, state: completed}
          - {course_code: HIS-348, term: spring, credits: 10, state: completed}
          - {course_code: MAT-352, term: spring, credits: 5, state: completed}
          - {course_code: MAT-356, term: autumn, credits: 10, state: completed}
          - {course_code: PHY-360, term: spring, credits: 3, state: completed}
          - {course_code: PHY-364, term: spring, credits: 3, state: completed}
          - {course_code: PHY-368, term: autumn, credits: 3, state: completed}
          - {course_code: HIS-372, term: spring, credits: 5, state: completed}
          - {course_code: HIS-376, term: spring, credits: 3, state: completed}
          - {course_code: PHY-380, term: autumn, credits: 10, state: completed}
          - {course_code: PHY-384, term: spring, credits: 10, state: completed}
          - {course_code: PHY-388, term: spring, credits: 3, state: completed}
          - {course_code: HIS-392, term: autumn, credits: 10, state: completed}
          - {course_code: ECO-396, term: spring, credits: 5, state: completed}
          - {course_code: HIS-400, term: autumn, credits: 10, state: completed}
          - {course_code: MAT-404, term: spring, credits: 10, state: completed}
          - {course_code: MAT-408, term: autumn, credits: 10, state: completed}
          - {course_code: PHY-412, term: autumn, credits: 5, state: completed}
          - {course_code: PHY-416, term: autumn, credits: 3, state: completed}
          - {course_code: PHY-420, term: autumn, credits: 5, state: completed}
          - {course_code: ECO-424, term: spring, credits: 5, state: completed}
          - {course_code: MAT-428, term: autumn, credits: 10, state: completed}
        repeat: true
      - name: get_course
        arguments: {course_code: ECO-341}
        result: {free_seats: 14}
        repeat: true
    answer: [14]

  - id: test-pipeline-3
    <<: *rentals
    category: pipeline
    user: Give ticket TK-731 to a contractor of the trade that it calls for.
    ordered: true
    calls:
      - name: get_ticket
        arguments: {ticket_id: TK-731}
        result: {trade: glazier}
        repeat: true
      - name: find_contractor
        arguments: {trade: {$contains: glazier}}
        result: {contractor_id: CT-26}
        repeat: true
      - name: assign_ticket
        arguments: {ticket_id: TK-731, contractor_id: CT-26}
        result: {assigned_to: CT-26}
    answer: [{$one_of: [CT-26, assigned]}]

  - id: test-pipeline-4
    <<: *rentals
    category: pipeline
    user: 'What is the estimated cost on the ticket for Mrs Rahman''s flat?'
    ordered: true
    calls:
      - name: find_tenant
        arguments: {name: {$contains: Rahman}}
        result: {flat_id: F-204}
        repeat: true
      - name: list_tickets
        arguments: {flat_id: F-204}
        result: [{ticket_id: TK-918}]
        repeat: true
      - name: get_ticket
        arguments: {ticket_id: TK-918}
        result: {estimated_cost: 365}
        repeat: true
    answer: [365]

  - id: test-condition-3
    <<: *rentals
    category: condition
    user: 'Read the details of the ticket for flat F-311. When the work is done, resolve it; when it is not, assign it to CT-50.'
    ordered: true
    calls:
      - name: list_tickets
        arguments: {flat_id: F-311}
        result: [{ticket_id: TK-452}]
        repeat: true
      - name: get_ticket
        arguments: {ticket_id: TK-452}
        result: {work_done: true}
        repeat: true
      - name: resolve_ticket
        arguments: {ticket_id: TK-452}
        result: {status: resolved}
    answer: [resolved]

  - id: test-condition-4
    <<: *rentals
    category: condition
    user: 'Read the details of the ticket for flat F-127. When the work is done, resolve it; when it is not, assign it to CT-50.'
    ordered: true
    calls:
      - name: list_tickets
        arguments: {flat_id: F-127}
        result: [{ticket_id: TK-689}]
        repeat: true
      - name: get_ticket
        arguments: {ticket_id: TK-689}
        result: {work_done: false}
        repeat: true
      - name: assign_ticket
        arguments: {ticket_id: TK-689, contractor_id: CT-50}
        result: {assigned_to: CT-50}
    answer: [{$one_of: [CT-50, assigned]}]

  - id: test-recovery-3
    <<: *rentals
    category: recovery
    user: Get an electrician onto ticket TK-205.
    ordered: true
    calls:
      - name: find_contractor
        arguments: {trade: {$contains: electric}}
        result: {contractor_id: CT-13}
        repeat: true
      - name: assign_ticket
        arguments: {ticket_id: TK-205, contractor_id: CT-13}
        error: CT-13 is on leave. CT-84 covers for them.
      - name: assign_ticket
        arguments: {ticket_id: TK-205, contractor_id: CT-84}
        result: {assigned_to: CT-84}
    answer: [{$one_of: [CT-84, assigned]}]

  - id: test-recovery-4
    <<: *rentals
    category: recovery
    user: 'Assign TK-560 to a locksmith, or to a carpenter if we have no locksmith.'
    calls:
      - name: find_contractor
        arguments: {trade: {$contains: locksmith}}
        result: []
        repeat: true
      - name: find_contractor
        arguments: {trade: {$contains: carpenter}}
        result: {contractor_id: CT-39}
        repeat: true
      - name: assign_ticket
        arguments: {ticket_id: TK-560, contractor_id: CT-39}
        result: {assigned_to: CT-39}
    answer: [{$one_of: [CT-39, carpenter]}]

  - id: test-long_result-3
    <<: *rentals
    category: long_result
    user: Mr Sousa says the boiler works again. Resolve that ticket of his.
    ordered: true
    calls:
      - name: find_tenant
        arguments: {name: {$contains: Sousa}}
        result: {flat_id: F-508}
        repeat: true
      - name: list_tickets
        arguments: {flat_id: F-508}
        result:
          - {ticket_id: TK-1000, problem: stuck window, room: hall}
          - {ticket_id: TK-1005, problem: dripping tap, room: bedroom}
          - {ticket_id: TK-1010, problem: loose handle, room: bedroom}
          - {ticket_id: TK-1015, problem: dripping tap, room: kitchen}
          - {ticket_id: TK-1020, problem: stuck window, room: bathroom}
          - {ticket_id: TK-1025, problem: stuck window, room: hall}
          - {ticket_id: TK-1030, problem: loose handle, room: kitchen}
          - {ticket_id: TK-1035, problem: dripping tap, room: hall}
          - {ticket_id: TK-1040, problem: stuck window, room: kitchen}
          - {ticket_id: TK-1045, problem: peeling paint, room: bathroom}
          - {ticket_id: TK-1050, problem: peeling paint, room: hall}
          - {ticket_id: TK-1055, problem: loose handle, room: bathroom}
          - {ticket_id: TK-1060, problem: blown bulb, room: hall}
          - {ticket_id: TK-1065, problem: peeling paint, room: hall}
          - {ticket_id: TK-1070, problem: dripping tap, room: kitchen}
          - {ticket_id: TK-1075, problem: stuck window, room: bedroom}
          - {ticket_id: TK-1080, problem: loose handle, room: bathroom}
          - {ticket_id: TK-1085, problem: loose handle, room: kitchen}
          - {ticket_id: TK-1090, problem: stuck window, room: bathroom}
          - {ticket_id: TK-1095, problem: dripping tap, room: bedroom}
          - {ticket_id: TK-1102, problem: boiler will not start, room: kitchen}
          - {ticket_id: TK-1105, problem: loose handle, room: bedroom}
          - {ticket_id: TK-1110, problem: peeling paint, room: hall}
          - {ticket_id: TK-1115, problem: stuck window, room: hall}
          - {ticket_id: TK-1120, problem: peeling paint, room: hall}
          - {ticket_id: TK-1125, problem: dripping tap, room: bedroom}
          - {ticket_id: TK-1130, problem: peeling paint, room: hall}
          - {ticket_id: TK-1135, problem: stuck window, room: bathroom}
          - {ticket_id: TK-1140, problem: dripping tap, room: hall}
          - {ticket_id: TK-1145, problem: loose handle, room: hall}
          - {ticket_id: TK-1150, problem: dripping tap, room: kitchen}
          - {ticket_id: TK-1155, problem: blown bulb, room: kitchen}
          - {ticket_id: TK-1160, problem: stuck window, room: bedroom}
          - {ticket_id: TK-1165, problem: peeling paint, room: bathroom}
          - {ticket_id: TK-1170, problem: stuck window, room: bathroom}
        repeat: true
      - name: resolve_ticket
        arguments: {ticket_id: TK-1102}
        result: {status: resolved}
    answer: [resolved]

  - id: test-long_result-4
    <<: *rentals
    category: long_result
    user: Assign the ticket about wasps in Ms Tanaka's flat to CT-71.
    ordered: true
    calls:
      - name: find_tenant
        arguments: {name: {$contains: Tanaka}}
        result: {flat_id: F-042}
        repeat: true
      - name: list_tickets
        arguments: {flat_id: F-042}
        result:
          - {ticket_id: TK-4000, problem: peeling paint, room: hall}
          - {ticket_id: TK-4005, problem: stuck window, room: bedroom}
          - {ticket_id: TK-4010, problem: blown bulb, room: bedroom}
          - {ticket_id: TK-4015, problem: peeling paint, room: bedroom}
          - {ticket_id: TK-4020, problem: loose handle, room: kitchen}
          - {ticket_id: TK-4025, problem: dripping tap, room: bedroom}
          - {ticket_id: TK-4030, problem: stuck window, room: hall}
          - {ticket_id: TK-4035, problem: stuck window, room: bedroom}
          - {ticket_id: TK-4040, problem: loose handle, room: bedroom}
          - {ticket_id: TK-4045, problem: stuck window, room: kitchen}
          - {ticket_id: TK-4050, problem: dripping tap, room: hall}
          - {ticket_id: TK-4055, problem: blown bulb, room: bedroom}
          - {ticket_id: TK-4060, problem: blown bulb, room: kitchen}
          - {ticket_id: TK-4065, problem: stuck window, room: kitchen}
          - {ticket_id: TK-4070, problem: dripping tap, room: hall}
          - {ticket_id: TK-4075, problem: dripping tap, room: bathroom}
          - {ticket_id: TK-4080, problem: peeling paint, room: kitchen}
          - {ticket_id: TK-4085, problem: dripping tap, room: bedroom}
          - {ticket_id: TK-4090, problem: loose handle, room: kitchen}
          - {ticket_id: TK-4095, problem: dripping tap, room: kitchen}
          - {ticket_id: TK-4100, problem: loose handle, room: hall}
          - {ticket_id: TK-4105, problem: stuck window, room: bathroom}
          - {ticket_id: TK-4110, problem: loose handle, room: hall}
          - {ticket_id: TK-4115, problem: dripping tap, room: bathroom}
          - {ticket_id: TK-4120, problem: peeling paint, room: bathroom}
          - {ticket_id: TK-4125, problem: loose handle, room: bathroom}
          - {ticket_id: TK-4130, problem: peeling paint, room: bathroom}
          - {ticket_id: TK-4135, problem: stuck window, room: hall}
          - {ticket_id: TK-4140, problem: blown bulb, room: bedroom}
          - {ticket_id: TK-4145, problem: loose handle, room: bathroom}
          - {ticket_id: TK-4150, problem: peeling paint, room: hall}
          - {ticket_id: TK-4155, problem: blown bulb, room: bathroom}
          - {ticket_id: TK-4160, problem: dripping tap, room: hall}
          - {ticket_id: TK-4165, problem: loose handle, room: bedroom}
          - {ticket_id: TK-4170, problem: loose handle, room: bathroom}
          - {ticket_id: TK-4175, problem: blown bulb, room: bedroom}
          - {ticket_id: TK-4180, problem: loose handle, room: bathroom}
          - {ticket_id: TK-4185, problem: dripping tap, room: kitchen}
          - {ticket_id: TK-4190, problem: blown bulb, room: bedroom}
          - {ticket_id: TK-4195, problem: peeling paint, room: kitchen}
          - {ticket_id: TK-4200, problem: blown bulb, room: bedroom}
          - {ticket_id: TK-4205, problem: blown bulb, room: bathroom}
          - {ticket_id: TK-4210, problem: stuck window, room: bathroom}
          - {ticket_id: TK-4215, problem: peeling paint, room: hall}
          - {ticket_id: TK-4220, problem: blown bulb, room: bathroom}
          - {ticket_id: TK-4225, problem: dripping tap, room: bedroom}
          - {ticket_id: TK-4230, problem: loose handle, room: hall}
          - {ticket_id: TK-4235, problem: peeling paint, room: kitchen}
          - {ticket_id: TK-4240, problem: blown bulb, room: bathroom}
          - {ticket_id: TK-4245, problem: blown bulb, room: bathroom}
          - {ticket_id: TK-4250, problem: dripping tap, room: kitchen}
          - {ticket_id: TK-4255, problem: loose handle, room: hall}
          - {ticket_id: TK-4260, problem: blown bulb, room: bedroom}
          - {ticket_id: TK-4265, problem: stuck window, room: bathroom}
          - {ticket_id: TK-4270, problem: dripping tap, room: hall}
          - {ticket_id: TK-4275, problem: stuck window, room: hall}
          - {ticket_id: TK-4280, problem: peeling paint, room: kitchen}
          - {ticket_id: TK-4285, problem: dripping tap, room: kitchen}
          - {ticket_id: TK-4290, problem: dripping tap, room: bathroom}
          - {ticket_id: TK-4295, problem: blown bulb, room: kitchen}
          - {ticket_id: TK-4300, problem: peeling paint, room: bathroom}
          - {ticket_id: TK-4305, problem: peeling paint, room: hall}
          - {ticket_id: TK-4310, problem: stuck window, room: bathroom}
          - {ticket_id: TK-4315, problem: peeling paint, room: hall}
          - {ticket_id: TK-4320, problem: loose handle, room: bathroom}
          - {ticket_id: TK-4325, problem: peeling paint, room: bedroom}
          - {ticket_id: TK-4330, problem: loose handle, room: hall}
          - {ticket_id: TK-4337, problem: wasps nesting, room: bedroom}
          - {ticket_id: TK-4340, problem: loose handle, room: bedroom}
          - {ticket_id: TK-4345, problem: dripping tap, room: kitchen}
          - {ticket_id: TK-4350, problem: loose handle, room: bathroom}
          - {ticket_id: TK-4355, problem: stuck window, room: bathroom}
          - {ticket_id: TK-4360, problem: dripping tap, room: kitchen}
          - {ticket_id: TK-4365, problem: peeling paint, room: bathroom}
          - {ticket_id: TK-4370, problem: peeling paint, room: bedroom}
          - {ticket_id: TK-4375, problem: peeling paint, room: bedroom}
          - {ticket_id: TK-4380, problem: loose handle, room: hall}
          - {ticket_id: TK-4385, problem: dripping tap, room: kitchen}
          - {ticket_id: TK-4390, problem: dripping tap, room: kitchen}
          - {ticket_id: TK-4395, problem: stuck window, room: hall}
          - {ticket_id: TK-4400, problem: loose handle, room: hall}
          - {ticket_id: TK-4405, problem: dripping tap, room: kitchen}
          - {ticket_id: TK-4410, problem: dripping tap, room: hall}
          - {ticket_id: TK-4415, problem: loose handle, room: bedroom}
          - {ticket_id: TK-4420, problem: loose handle, room: bedroom}
          - {ticket_id: TK-4425, problem: peeling paint, room: hall}
          - {ticket_id: TK-4430, problem: peeling paint, room: bathroom}
          - {ticket_id: TK-4435, problem: dripping tap, room: bathroom}
          - {ticket_id: TK-4440, problem: dripping tap, room: bedroom}
          - {ticket_id: TK-4445, problem: peeling paint, room: kitchen}
          - {ticket_id: TK-4450, problem: stuck window, room: bedroom}
          - {ticket_id: TK-4455, problem: stuck window, room: kitchen}
          - {ticket_id: TK-4460, problem: stuck window, room: hall}
          - {ticket_id: TK-4465, problem: loose handle, room: kitchen}
          - {ticket_id: TK-4470, problem: blown bulb, room: hall}
          - {ticket_id: TK-4475, problem: dripping tap, room: kitchen}
          - {ticket_id: TK-4480, problem: blown bulb, room: bathroom}
          - {ticket_id: TK-4485, problem: dripping tap, room: bathroom}
          - {ticket_id: TK-4490, problem: peeling paint, room: bedroom}
          - {ticket_id: TK-4495, problem: peeling paint, room: bathroom}
          - {ticket_id: TK-4500, problem: blown bulb, room: hall}
          - {ticket_id: TK-4505, problem: dripping tap, room: kitchen}
          - {ticket_id: TK-4510, problem: loose handle, room: bathroom}
          - {ticket_id: TK-4515, problem: loose handle, room: hall}
          - {ticket_id: TK-4520, problem: loose handle, room: bathroom}
          - {ticket_id: TK-4525, problem: loose handle, room: bedroom}
          - {ticket_id: TK-4530, problem: blown bulb, room: hall}
          - {ticket_id: TK-4535, problem: stuck window, room: bedroom}
          - {ticket_id: TK-4540, problem: stuck window, room: kitchen}
          - {ticket_id: TK-4545, problem: dripping tap, room: bedroom}
          - {ticket_id: TK-4550, problem: loose handle, room: bathroom}
          - {ticket_id: TK-4555, problem: loose handle, room: bedroom}
          - {ticket_id: TK-4560, problem: peeling paint, room: kitchen}
          - {ticket_id: TK-4565, problem: peeling paint, room: hall}
          - {ticket_id: TK-4570, problem: loose handle, room: kitchen}
          - {ticket_id: TK-4575, problem: dripping tap, room: kitchen}
          - {ticket_id: TK-4580, problem: dripping tap, room: hall}
          - {ticket_id: TK-4585, problem: blown bulb, room: hall}
          - {ticket_id: TK-4590, problem: dripping tap, room: kitchen}
          - {ticket_id: TK-4595, problem: dripping tap, room: hall}
          - {ticket_id: TK-4600, problem: dripping tap, room: kitchen}
          - {ticket_id: TK-4605, problem: dripping tap, room: kitchen}
          - {ticket_id: TK-4610, problem: peeling paint, room: bathroom}
          - {ticket_id: TK-4615, problem: loose handle, room: kitchen}
          - {ticket_id: TK-4620, problem: stuck window, room: kitchen}
        repeat: true
      - name: assign_ticket
        arguments: {ticket_id: TK-4337, contractor_id: CT-71}
        result: {assigned_to: CT-71}
    answer: [{$one_of: [CT-71, assigned]}]

  - id: test-pipeline-5
    <<: *freight
    category: pipeline
    user: 'Which port does shipment SH-2290 reach next?'
    ordered: true
    calls:
      - name: get_shipment
        arguments: {shipment_id: SH-2290}
        result: {container_id: CN-8841}
        repeat: true
      - name: get_container
        arguments: {container_id: CN-8841}
        result: {vessel: Aurora}
        repeat: true
      - name: get_vessel
        arguments: {vessel: Aurora}
        result: {next_port: Valencia}
        repeat: true
    answer: [Valencia]

  - id: test-pipeline-6
    <<: *freight
    category: pipeline
    user: 'Request an inspection of the container of shipment SH-6075, and tell me which vessel it is on.'
    calls:
      - name: get_shipment
        arguments: {shipment_id: SH-6075}
        result: {container_id: CN-3156}
        repeat: true
      - name: request_inspection
        arguments: {container_id: CN-3156}
        result: {status: requested}
      - name: get_container
        arguments: {container_id: CN-3156}
        result: {vessel: Meridian}
        repeat: true
    answer: [Meridian]

  - id: test-condition-5
    <<: *freight
    category: condition
    user: Release the container of shipment SH-4418 provided that it is colder than 5 degrees. Otherwise have it inspected.
    ordered: true
    calls:
      - name: get_shipment
        arguments: {shipment_id: SH-4418}
        result: {container_id: CN-7203}
        repeat: true
      - name: get_container
        arguments: {container_id: CN-7203}
        result: {celsius: 2}
        repeat: true
      - name: release_container
        arguments: {container_id: CN-7203}
        result: {status: released}
    answer: [release]

  - id: test-condition-6
    <<: *freight
    category: condition
    user: Release the container of shipment SH-9962 provided that it is colder than 5 degrees. Otherwise have it inspected.
    ordered: true
    calls:
      - name: get_shipment
        arguments: {shipment_id: SH-9962}
        result: {container_id: CN-1579}
        repeat: true
      - name: get_container
        arguments: {container_id: CN-1579}
        result: {celsius: 13}
        repeat: true
      - name: request_inspection
        arguments: {container_id: CN-1579}
        result: {status: requested}
    answer: [inspect]

  - id: test-recovery-5
    <<: *freight
    category: recovery
    user: 'How warm is the container of shipment SH-1301?'
    ordered: true
    calls:
      - name: get_shipment
        arguments: {shipment_id: SH-1301}
        error: SH-1301 was merged into SH-1388. Use that ID.
      - name: get_shipment
        arguments: {shipment_id: SH-1388}
        result: {container_id: CN-6420}
        repeat: true
      - name: get_container
        arguments: {container_id: CN-6420}
        result: {celsius: 16}
        repeat: true
    answer: [16]

  - id: test-recovery-6
    <<: *freight
    category: recovery
    user: 'Where does the vessel with container CN-2764 call next?'
    ordered: true
    calls:
      - name: get_container
        arguments: {container_id: CN-2764}
        result: {vessel: Petrel}
        repeat: true
      - name: get_vessel
        arguments: {vessel: Petrel}
        error: Petrel now sails as "Southern Tern". Look up that name.
      - name: get_vessel
        arguments: {vessel: Southern Tern}
        result: {next_port: Durban}
        repeat: true
    answer: [Durban]

  - id: test-long_result-5
    <<: *freight
    category: long_result
    user: 'On the vessel that carries CN-5000, one container has a broken seal. Have it inspected.'
    ordered: true
    calls:
      - name: get_container
        arguments: {container_id: CN-5000}
        result: {vessel: Halcyon}
        repeat: true
      - name: list_containers
        arguments: {vessel: Halcyon}
        result:
          - {container_id: CN-5000, cargo: tiles, tonnes: 14, seal: intact}
          - {container_id: CN-5011, cargo: tiles, tonnes: 11, seal: intact}
          - {container_id: CN-5022, cargo: timber, tonnes: 9, seal: intact}
          - {container_id: CN-5033, cargo: timber, tonnes: 28, seal: intact}
          - {container_id: CN-5044, cargo: paper, tonnes: 23, seal: intact}
          - {container_id: CN-5055, cargo: timber, tonnes: 12, seal: intact}
          - {container_id: CN-5066, cargo: timber, tonnes: 28, seal: intact}
          - {container_id: CN-5077, cargo: tiles, tonnes: 17, seal: intact}
          - {container_id: CN-5088, cargo: paper, tonnes: 18, seal: intact}
          - {container_id: CN-5099, cargo: rice, tonnes: 16, seal: intact}
          - {container_id: CN-5110, cargo: timber, tonnes: 19, seal: intact}
          - {container_id: CN-5121, cargo: paper, tonnes: 17, seal: intact}
          - {container_id: CN-5132, cargo: timber, tonnes: 19, seal: intact}
          - {container_id: CN-5143, cargo: paper, tonnes: 27, seal: intact}
          - {container_id: CN-5154, cargo: cotton, tonnes: 23, seal: intact}
          - {container_id: CN-5165, cargo: paper, tonnes: 27, seal: intact}
          - {container_id: CN-5176, cargo: timber, tonnes: 21, seal: intact}
          - {container_id: CN-5187, cargo: timber, tonnes: 21, seal: intact}
          - {container_id: CN-5198, cargo: cotton, tonnes: 11, seal: intact}
          - {container_id: CN-5209, cargo: paper, tonnes: 23, seal: intact}
          - {container_id: CN-5220, cargo: timber, tonnes: 25, seal: intact}
          - {container_id: CN-5231, cargo: cotton, tonnes: 14, seal: intact}
          - {container_id: CN-5242, cargo: timber, tonnes: 26, seal: intact}
          - {container_id: CN-5253, cargo: paper, tonnes: 13, seal: intact}
          - {container_id: CN-5268, cargo: rice, tonnes: 19, seal: broken}
          - {container_id: CN-5275, cargo: cotton, tonnes: 14, seal: intact}
          - {container_id: CN-5286, cargo: paper, tonnes: 9, seal: intact}
          - {container_id: CN-5297, cargo: timber, tonnes: 19, seal: intact}
          - {container_id: CN-5308, cargo: rice, tonnes: 11, seal: intact}
          - {container_id: CN-5319, cargo: rice, tonnes: 13, seal: intact}
          - {container_id: CN-5330, cargo: rice, tonnes: 26, seal: intact}
          - {container_id: CN-5341, cargo: paper, tonnes: 24, seal: intact}
        repeat: true
      - name: request_inspection
        arguments: {container_id: CN-5268}
        result: {status: requested}
    answer: [{$one_of: [CN-5268, inspect]}]

  - id: test-long_result-6
    <<: *freight
    category: long_result
    user: 'Find the container of vaccines on the vessel Corsair, tell me its temperature, and release it.'
    calls:
      - name: list_containers
        arguments: {vessel: Corsair}
        result:
          - {container_id: CN-9000, cargo: paper, tonnes: 26, seal: intact}
          - {container_id: CN-9011, cargo: tiles, tonnes: 17, seal: intact}
          - {container_id: CN-9022, cargo: tiles, tonnes: 15, seal: intact}
          - {container_id: CN-9033, cargo: rice, tonnes: 13, seal: intact}
          - {container_id: CN-9044, cargo: timber, tonnes: 28, seal: intact}
          - {container_id: CN-9055, cargo: timber, tonnes: 23, seal: intact}
          - {container_id: CN-9066, cargo: cotton, tonnes: 11, seal: intact}
          - {container_id: CN-9077, cargo: paper, tonnes: 19, seal: intact}
          - {container_id: CN-9091, cargo: vaccines, tonnes: 9, seal: intact}
          - {container_id: CN-9099, cargo: rice, tonnes: 10, seal: intact}
          - {container_id: CN-9110, cargo: rice, tonnes: 28, seal: intact}
          - {container_id: CN-9121, cargo: timber, tonnes: 19, seal: intact}
          - {container_id: CN-9132, cargo: tiles, tonnes: 17, seal: intact}
          - {container_id: CN-9143, cargo: paper, tonnes: 21, seal: intact}
          - {container_id: CN-9154, cargo: cotton, tonnes: 24, seal: intact}
          - {container_id: CN-9165, cargo: tiles, tonnes: 20, seal: intact}
          - {container_id: CN-9176, cargo: tiles, tonnes: 22, seal: intact}
          - {container_id: CN-9187, cargo: tiles, tonnes: 25, seal: intact}
          - {container_id: CN-9198, cargo: cotton, tonnes: 27, seal: intact}
          - {container_id: CN-9209, cargo: timber, tonnes: 19, seal: intact}
          - {container_id: CN-9220, cargo: cotton, tonnes: 18, seal: intact}
          - {container_id: CN-9231, cargo: cotton, tonnes: 12, seal: intact}
          - {container_id: CN-9242, cargo: rice, tonnes: 25, seal: intact}
          - {container_id: CN-9253, cargo: paper, tonnes: 13, seal: intact}
          - {container_id: CN-9264, cargo: rice, tonnes: 22, seal: intact}
          - {container_id: CN-9275, cargo: paper, tonnes: 26, seal: intact}
          - {container_id: CN-9286, cargo: tiles, tonnes: 12, seal: intact}
          - {container_id: CN-9297, cargo: paper, tonnes: 22, seal: intact}
          - {container_id: CN-9308, cargo: tiles, tonnes: 24, seal: intact}
        repeat: true
      - name: get_container
        arguments: {container_id: CN-9091}
        result: {celsius: 4}
        repeat: true
      - name: release_container
        arguments: {container_id: CN-9091}
        result: {status: released}
    answer: [4]
