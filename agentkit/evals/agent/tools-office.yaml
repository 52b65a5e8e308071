- name: list_events
  description: List the calendar events on a date.
  parameters:
    type: object
    properties:
      date: {type: string, description: "The date, as YYYY-MM-DD."}
    required: [date]
- name: book_room
  description: Book a meeting room.
  parameters:
    type: object
    properties:
      room: {type: string, description: Name of the room.}
      date: {type: string, description: "The date, as YYYY-MM-DD."}
      time: {type: string, description: "Start time, as HH:MM."}
    required: [room, date, time]
- name: send_email
  description: Send an email.
  parameters:
    type: object
    properties:
      to: {type: string, description: The recipient's email address.}
      body: {type: string, description: The text of the email.}
      urgent: {type: boolean, default: false, description: Mark it as high priority.}
    required: [to, body]
- name: find_employee
  description: Look up a colleague in the staff directory.
  parameters:
    type: object
    properties:
      name: {type: string, description: The colleague's name.}
    required: [name]
- name: get_leave_balance
  description: Get how many days of holiday an employee has left.
  parameters:
    type: object
    properties:
      employee_id: {type: string, description: The employee's ID.}
    required: [employee_id]
- name: create_task
  description: Add a task to the to-do list.
  parameters:
    type: object
    properties:
      title: {type: string, description: What has to be done.}
      priority: {type: string, enum: [low, normal, high], default: normal, description: How important it is.}
    required: [title]
- name: search_documents
  description: Search the company's documents. Returns their IDs and titles.
  parameters:
    type: object
    properties:
      query: {type: string, description: Words to look for.}
    required: [query]
- name: read_document
  description: Read a document.
  parameters:
    type: object
    properties:
      document_id: {type: string, description: The document's ID.}
    required: [document_id]
