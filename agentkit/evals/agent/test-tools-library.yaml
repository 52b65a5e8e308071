- name: search_books
  description: Search the catalogue by title. Returns each book's ID and author.
  parameters:
    type: object
    properties:
      title: {type: string, description: The book's title.}
    required: [title]
- name: check_availability
  description: See how many copies of a book are on the shelf.
  parameters:
    type: object
    properties:
      book_id: {type: string, description: The book's ID.}
    required: [book_id]
- name: reserve_book
  description: Reserve a book for pickup.
  parameters:
    type: object
    properties:
      book_id: {type: string, description: The book's ID.}
      large_print: {type: boolean, default: false, description: Ask for a large-print copy.}
    required: [book_id]
- name: renew_loan
  description: Extend a loan.
  parameters:
    type: object
    properties:
      loan_id: {type: string, description: The loan's ID.}
      days: {type: integer, default: 14, description: How many more days.}
    required: [loan_id]
- name: get_fines
  description: Get the unpaid fines on a library card.
  parameters:
    type: object
    properties:
      card_number: {type: string, description: The card's number.}
    required: [card_number]
- name: block_card
  description: Block a library card so that nobody can use it.
  parameters:
    type: object
    properties:
      card_number: {type: string, description: The card's number.}
    required: [card_number]
- name: opening_hours
  description: Get the opening hours of a branch.
  parameters:
    type: object
    properties:
      branch: {type: string, description: Name of the branch.}
    required: [branch]
- name: book_study_room
  description: Book a study room.
  parameters:
    type: object
    properties:
      branch: {type: string, description: Name of the branch.}
      hours: {type: integer, description: For how many hours.}
    required: [branch, hours]
