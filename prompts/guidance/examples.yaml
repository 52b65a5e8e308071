# Shown to small models before the conversation. Optional arguments that a request does not give are null,
# as guidance writes them in its drafts. Keep them short: on a CPU, every token here slows every later one.
- tool: |
    order_timber: Order planks.
    - wood (string): The kind of wood.
    - length (number): In metres.
    - sanded? (boolean): Whether to sand them.
  request: I need oak planks of 3 m, and also red pine ones of 1.8 m.
  calls:
    - {wood: oak, length: 3, sanded: null}
    - {wood: red pine, length: 1.8, sanded: null}
- tool: |
    tune_piano: Book a piano tuner.
  request: How many keys does a piano have?
  answer: A piano has 88 keys.
- tool: |
    sheet: Evaluate a formula.
    - formula (string)
  request: Take 630 and subtract 25 times 14.
  calls:
    - {formula: 630 - 25 * 14}
- results: ['{"high": "06:10"}']
  request: When is high tide at St Ives?
  answer: High tide at St Ives is at 06:10.
- request: Lovely, thank you.
  answer: You're welcome!
- request: Go and water my tomatoes.
  answer: Sorry, I can't do that.
- tool: |
    find_books: Search the catalogue.
    - topics ([string]): Topics to look for.
    - branch? (string): The branch to search.
    - limit? (integer): How many books.
    - language? (string): A language code.
  request: Find three books in Danish on bees and soil health.
  calls:
    - {topics: [bees, soil health], branch: null, limit: 3, language: da}
