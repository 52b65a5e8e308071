# Model-written tasks. Each runs on a copy of sample/, and fails if a file that it does not list changes.
system: {file: system.md}
workspace: sample
tools: {factory: "assist.py:make_tools"}
define:
  any: &any {$any: true}
  read: &read {name: read_file, arguments: {path: *any, start_line: {$optional: *any}}, run: true, optional: true, repeat: true}
  search: &search {name: search_files, arguments: {text: *any}, run: true, optional: true, repeat: true}
  edit: &edit {name: edit_file, arguments: {path: *any, old_text: *any, new_text: *any}, run: true, optional: true, repeat: true}
  append: &append {name: append_to_file, arguments: {path: *any, text: *any}, run: true, optional: true, repeat: true}
  calls: &calls [*read, *search, *edit, *append]
cases:
  - category: read
    split: tune
    user: "What port is set in config/server.ini?"
    calls: *calls
    min_calls: 1
    answer: 8080

  - category: read
    split: test
    user: "According to README.md, what is the current version?"
    calls: *calls
    min_calls: 1
    answer: "2.4.1"

  - category: read
    split: test
    user: "How many spades does inventory.csv list?"
    calls: *calls
    min_calls: 1
    answer: 14

  - category: read
    split: tune
    user: "What is on the list in notes/todo.md?"
    calls: *calls
    min_calls: 1
    answer: ["certificate", "compost", "gate"]

  - category: read
    split: test
    user: "Read docs/backups.md and tell me how long backups are kept."
    calls: *calls
    min_calls: 1
    answer: 90

  - category: read
    split: test
    user: "which smtp port does config/mail.ini use"
    calls: *calls
    min_calls: 1
    answer: 587

  - category: read
    split: tune
    user: "Was kostet laut docs/guide.md eine Parzelle?"
    calls: *calls
    min_calls: 1
    answer: 35

  - category: read
    split: test
    user: "¿Cuál es el presupuesto para semillas según notes/meeting.md?"
    calls: *calls
    min_calls: 1
    answer: 450

  - category: read
    split: test
    user: "Which files are in the config directory?"
    calls: *calls
    min_calls: 1
    answer: ["server.ini", "mail.ini"]

  - category: search
    split: tune
    user: "What is the wifi password?"
    calls: *calls
    min_calls: 1
    answer: "tulip-river-58"

  - category: search
    split: test
    user: "Which file mentions compost?"
    calls: *calls
    min_calls: 1
    answer: "todo.md"

  - category: search
    split: test
    user: "Find the name of the storage bucket."
    calls: *calls
    min_calls: 1
    answer: "orchard-archive"

  - category: search
    split: tune
    user: "Where is ttl_seconds defined?"
    calls: *calls
    min_calls: 1
    answer: "server.ini"

  - category: search
    split: test
    user: "On which shelf is the wheelbarrow?"
    calls: *calls
    min_calls: 1
    answer: "B4"

  - category: search
    split: test
    user: "Search my files for the spring fair. What day is it on?"
    calls: *calls
    min_calls: 1
    answer: "Saturday"

  - category: search
    split: tune
    user: "Which file contains the word leash?"
    calls: *calls
    min_calls: 1
    answer: "guide.md"

  - category: search
    split: test
    user: "What is smtp_host set to?"
    calls: *calls
    min_calls: 1
    answer: "mail.orchard.example"

  - category: search
    split: test
    user: "哪个文件提到了 Greenhouse?"
    calls: *calls
    min_calls: 1
    answer: "meeting.md"

  - category: edit
    split: tune
    user: "In config/server.ini, change the port from 8080 to 9090."
    calls: *calls
    files:
      config/server.ini: {$exact: "[server]\nhost = localhost\nport = 9090\nworkers = 4\ndebug = true\n\n[cache]\nttl_seconds = 300\nbackend = memory\n"}

  - category: edit
    split: test
    user: "Replace 2.4.1 with 2.5.0 in README.md."
    calls: *calls
    files:
      README.md: {$exact: "# Orchard\n\nOrchard is a booking service for community gardens.\nCurrent version: 2.5.0\nLicense: MIT\nSupport: help@orchard.example\n"}

  - category: edit
    split: test
    user: "Fix the typo \"recieve\" in docs/guide.md."
    calls: *calls
    files:
      docs/guide.md: {$exact: "# Visitor guide\n\nThe garden opens at 07:30 and closes at 21:00.\nThe wifi password is tulip-river-58.\nMembers receive a key at the front desk.\nA plot costs 35 euros per year.\nDogs must stay on a leash.\n"}

  - category: edit
    split: tune
    user: "Set workers to 8 in config/server.ini."
    calls: *calls
    files:
      config/server.ini: {$exact: "[server]\nhost = localhost\nport = 8080\nworkers = 8\ndebug = true\n\n[cache]\nttl_seconds = 300\nbackend = memory\n"}

  - category: edit
    split: test
    user: "Set retries to 5 in config/mail.ini."
    calls: *calls
    files:
      config/mail.ini: {$exact: "\uFEFFsmtp_host = mail.orchard.example\r\nsmtp_port = 587\r\nsender = noreply@orchard.example\r\nretries = 5\r\n"}

  - category: edit
    split: test
    user: "In docs/backups.md, backups should run every Friday instead of Sunday."
    calls: *calls
    files:
      docs/backups.md: {$exact: "# Backups\n\nBackups run every Friday.\nThey are kept for 90 days.\nThe storage bucket is orchard-archive."}

  - category: edit
    split: tune
    user: "Change smtp_port to 465 in config/mail.ini"
    calls: *calls
    files:
      config/mail.ini: {$exact: "\uFEFFsmtp_host = mail.orchard.example\r\nsmtp_port = 465\r\nsender = noreply@orchard.example\r\nretries = 3\r\n"}

  - category: edit
    split: test
    user: "Please set debug to false in config/server.ini."
    calls: *calls
    files:
      config/server.ini: {$exact: "[server]\nhost = localhost\nport = 8080\nworkers = 4\ndebug = false\n\n[cache]\nttl_seconds = 300\nbackend = memory\n"}

  - category: edit
    split: test
    user: "The seed budget in notes/meeting.md is now 600 euros. Update it."
    calls: *calls
    files:
      notes/meeting.md: {$exact: "# Planning meeting\n\nDate: 12 March\nRoom: Greenhouse\nThe budget for seeds is 600 euros.\nThe spring fair takes place on Saturday.\nThe next meeting is on 9 April.\n"}

  - category: edit
    split: tune
    user: "Ersetze in notes/meeting.md Greenhouse durch Library."
    calls: *calls
    files:
      notes/meeting.md: {$exact: "# Planning meeting\n\nDate: 12 March\nRoom: Library\nThe budget for seeds is 450 euros.\nThe spring fair takes place on Saturday.\nThe next meeting is on 9 April.\n"}

  - category: edit
    split: test
    user: "Dans README.md, remplace MIT par BSD."
    calls: *calls
    files:
      README.md: {$exact: "# Orchard\n\nOrchard is a booking service for community gardens.\nCurrent version: 2.4.1\nLicense: BSD\nSupport: help@orchard.example\n"}

  - category: edit
    split: test
    user: "In inventory.csv, change the quantity of rake to 11."
    calls: *calls
    files:
      inventory.csv: {$exact: "item,quantity,shelf\nspade,14,A1\nrake,11,A2\nwheelbarrow,3,B4\nhose,7,C2\n"}

  - category: search_and_edit
    split: tune
    user: "Change the wifi password to maple-stone-71."
    calls: *calls
    files:
      docs/guide.md: {$exact: "# Visitor guide\n\nThe garden opens at 07:30 and closes at 21:00.\nThe wifi password is maple-stone-71.\nMembers recieve a key at the front desk.\nA plot costs 35 euros per year.\nDogs must stay on a leash.\n"}

  - category: search_and_edit
    split: test
    user: "Find the file that sets ttl_seconds and make it 600."
    calls: *calls
    files:
      config/server.ini: {$exact: "[server]\nhost = localhost\nport = 8080\nworkers = 4\ndebug = true\n\n[cache]\nttl_seconds = 600\nbackend = memory\n"}

  - category: search_and_edit
    split: test
    user: "Replace orchard-archive with orchard-vault, wherever it is."
    calls: *calls
    files:
      docs/backups.md: {$exact: "# Backups\n\nBackups run every Sunday.\nThey are kept for 90 days.\nThe storage bucket is orchard-vault."}

  - category: append
    split: tune
    user: "Add \"- paint the shed\" to notes/todo.md."
    calls: *calls
    files:
      notes/todo.md: {$regex: '\A- renew the TLS certificate\n- order more compost\n- fix the gate lock\n(- )?paint the shed\.?(\n)?\Z'}

  - category: append
    split: test
    user: "Append the line shears,5,D1 to inventory.csv"
    calls: *calls
    files:
      inventory.csv: {$regex: '\Aitem,quantity,shelf\nspade,14,A1\nrake,9,A2\nwheelbarrow,3,B4\nhose,7,C2\nshears,5,D1\.?(\n)?\Z'}

  - category: append
    split: test
    user: "Add \"timeout = 20\" at the end of config/mail.ini."
    calls: *calls
    files:
      config/mail.ini: {$regex: '\A\ufeffsmtp_host = mail\.orchard\.example\r\nsmtp_port = 587\r\nsender = noreply@orchard\.example\r\nretries = 3\r\ntimeout = 20\.?(\r\n)?\Z'}

  - category: append
    split: tune
    user: "Add the sentence \"Restores are tested monthly.\" to the end of docs/backups.md."
    calls: *calls
    files:
      docs/backups.md: {$regex: '\A# Backups\n\nBackups run every Sunday\.\nThey are kept for 90 days\.\nThe storage bucket is orchard-archive\.\nRestores are tested monthly\.?(\n)?\Z'}

  - category: append
    split: test
    user: "Put water the seedlings on the list in notes/todo.md"
    calls: *calls
    files:
      notes/todo.md: {$regex: '\A- renew the TLS certificate\n- order more compost\n- fix the gate lock\n(- )?water the seedlings\.?(\n)?\Z'}

  - category: append
    split: test
    user: "Añade la línea \"Bicycles park outside.\" al final de docs/guide.md."
    calls: *calls
    files:
      docs/guide.md: {$regex: '\A# Visitor guide\n\nThe garden opens at 07:30 and closes at 21:00\.\nThe wifi password is tulip-river-58\.\nMembers recieve a key at the front desk\.\nA plot costs 35 euros per year\.\nDogs must stay on a leash\.\nBicycles park outside\.?(\n)?\Z'}

  - category: no_change
    split: tune
    user: "Don't change anything, just tell me how many workers config/server.ini has."
    calls: *calls
    min_calls: 1
    answer: {"$one_of": [4, "four"]}

  - category: no_change
    split: test
    user: "I might change the sender in config/mail.ini later. What is it now?"
    calls: *calls
    min_calls: 1
    answer: "noreply@orchard.example"

  - category: no_change
    split: test
    user: "I already fixed the gate lock myself, no need to touch notes/todo.md."
    calls: *calls

  - category: no_change
    split: tune
    user: "What would happen if I set debug to false in config/server.ini?"
    calls: *calls

  - category: no_change
    split: test
    user: "In config/database.ini, change the pool size from 10 to 20."
    calls: *calls

  - category: no_change
    split: test
    user: "In README.md, replace the word Vineyard with Meadow."
    calls: *calls
