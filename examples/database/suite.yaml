# Model-written questions. Each answer is the result of the query in the comment above it.
# Any SQL may run. `$not` rejects an answer that lists the whole table.
system: {file: system.md}
tools: sample.py
define:
  calls: &calls
    - {name: query_database, arguments: {sql: {$any: true}}, run: true, repeat: true}
cases:
  - category: lookup
    split: tune
    user: "What is the price of the Stockpot?"
    calls: *calls
    # SELECT price FROM products WHERE name = 'Stockpot'
    answer: [58]

  - category: lookup
    split: test
    user: "Which city is Petit Four in?"
    calls: *calls
    # SELECT city FROM customers WHERE name = 'Petit Four'
    answer: ["Lyon", {"$not": "Lisbon"}]

  - category: lookup
    split: test
    user: "What's the email address of Harbour Deli?"
    calls: *calls
    # SELECT email FROM customers WHERE name = 'Harbour Deli'
    answer: ["shop@harbour.example", {"$not": "nord.example"}]

  - category: lookup
    split: tune
    user: "What is the status of order 114?"
    calls: *calls
    # SELECT status FROM orders WHERE id = 114
    answer: ["cancelled", {"$not": "shipped"}]

  - category: lookup
    split: test
    user: "How much does the Blender cost?"
    calls: *calls
    # SELECT price FROM products WHERE name = 'Blender'
    answer: [89]

  - category: lookup
    split: test
    user: "total of order 113?"
    calls: *calls
    # SELECT total FROM orders WHERE id = 113
    answer: [1260]

  - category: lookup
    split: tune
    user: "How many Teapot units are in stock?"
    calls: *calls
    # SELECT stock FROM products WHERE name = 'Teapot'
    answer: [37]

  - category: lookup
    split: test
    user: "Which category is the Carafe in?"
    calls: *calls
    # SELECT category FROM products WHERE name = 'Carafe'
    answer: ["Tableware", {"$not": "Cookware"}]

  - category: lookup
    split: test
    user: "Tell me the quantity in order 119."
    calls: *calls
    # SELECT quantity FROM orders WHERE id = 119
    answer: [80]

  - category: filter
    split: tune
    user: "Which customers are in Berlin?"
    calls: *calls
    # SELECT name FROM customers WHERE city = 'Berlin'
    answer: ["Blue Lantern", "Kornblume", {"$not": "Bistro Nord"}]

  - category: filter
    split: test
    user: "List the customers from Spain."
    calls: *calls
    # SELECT name FROM customers WHERE country = 'Spain'
    answer: ["Hotel Miramar", "Casa Oliva", {"$not": "Cafe Aurora"}]

  - category: filter
    split: test
    user: "Which products are out of stock?"
    calls: *calls
    # SELECT name FROM products WHERE stock = 0
    answer: ["Wok", "Kettle", {"$not": "Mug"}]

  - category: filter
    split: tune
    user: "Which products cost more than 80?"
    calls: *calls
    # SELECT name FROM products WHERE price > 80
    answer: ["Blender", "Espresso Machine", {"$not": "Stockpot"}]

  - category: filter
    split: test
    user: "Give me the ids of the cancelled orders."
    calls: *calls
    # SELECT id FROM orders WHERE status = 'cancelled'
    answer: [104, 109, 114, {"$not": 101}]

  - category: filter
    split: test
    user: "Name the products in the Appliances category."
    calls: *calls
    # SELECT name FROM products WHERE category = 'Appliances'
    answer: ["Blender", "Toaster", "Espresso Machine", "Kettle", {"$not": "Wok"}]

  - category: aggregate
    split: tune
    user: "How many customers do we have?"
    calls: *calls
    # SELECT count(*) FROM customers
    answer: [{"$one_of": [11, "eleven"]}]

  - category: aggregate
    split: test
    user: "How many orders are there in all?"
    calls: *calls
    # SELECT count(*) FROM orders
    answer: [23]

  - category: aggregate
    split: test
    user: "How many orders are still pending?"
    calls: *calls
    # SELECT count(*) FROM orders WHERE status = 'pending'
    answer: [{"$one_of": [6, "six"]}]

  - category: aggregate
    split: tune
    user: "What is the total value of the cancelled orders?"
    calls: *calls
    # SELECT sum(total) FROM orders WHERE status = 'cancelled'
    answer: [890]

  - category: aggregate
    split: test
    user: "How many items do we have in stock across all products?"
    calls: *calls
    # SELECT sum(stock) FROM products
    answer: [2167]

  - category: aggregate
    split: test
    user: "What is the average price of the Appliances?"
    calls: *calls
    # SELECT avg(price) FROM products WHERE category = 'Appliances'
    answer: [146.5]

  - category: aggregate
    split: tune
    user: "How many orders were placed in March 2026?"
    calls: *calls
    # SELECT count(*) FROM orders WHERE order_date LIKE '2026-03%'
    answer: [{"$one_of": [7, "seven"]}]

  - category: aggregate
    split: test
    user: "Add up the totals of all shipped orders."
    calls: *calls
    # SELECT sum(total) FROM orders WHERE status = 'shipped'
    answer: [4999]

  - category: aggregate
    split: test
    user: "In how many different countries do we have customers?"
    calls: *calls
    # SELECT count(DISTINCT country) FROM customers
    answer: [{"$one_of": [7, "seven"]}]

  - category: ranking
    split: tune
    user: "What is the most expensive product?"
    calls: *calls
    # SELECT name FROM products ORDER BY price DESC LIMIT 1
    answer: ["Espresso Machine", {"$not": "Mug"}]

  - category: ranking
    split: test
    user: "Which product is the cheapest?"
    calls: *calls
    # SELECT name FROM products ORDER BY price LIMIT 1
    answer: ["Mug", {"$not": "Wok"}]

  - category: ranking
    split: test
    user: "Which product has the most stock?"
    calls: *calls
    # SELECT name FROM products ORDER BY stock DESC LIMIT 1
    answer: ["Dinner Plate", {"$not": "Wok"}]

  - category: ranking
    split: tune
    user: "Which country has the most customers?"
    calls: *calls
    # SELECT country FROM customers GROUP BY 1 ORDER BY count(*) DESC LIMIT 1
    answer: ["Germany", {"$not": "Italy"}]

  - category: ranking
    split: test
    user: "What is the id of the most recent order?"
    calls: *calls
    # SELECT id FROM orders ORDER BY order_date DESC LIMIT 1
    answer: [123, {"$not": 101}]

  - category: ranking
    split: test
    user: "Which category has the most products?"
    calls: *calls
    # SELECT category FROM products GROUP BY 1 ORDER BY count(*) DESC LIMIT 1
    answer: ["Tableware"]

  - category: join
    split: tune
    user: "What is the name of the customer who placed order 112?"
    calls: *calls
    # SELECT c.name FROM orders o JOIN customers c ON c.id = o.customer_id WHERE o.id = 112
    answer: ["Kornblume", {"$not": "Sole Mio"}]

  - category: join
    split: test
    user: "Which product was bought in order 108? Give its name."
    calls: *calls
    # SELECT p.name FROM orders o JOIN products p ON p.id = o.product_id WHERE o.id = 108
    answer: ["Saucepan", {"$not": "Mug"}]

  - category: join
    split: test
    user: "How many orders has Hotel Miramar placed?"
    calls: *calls
    # SELECT count(*) FROM orders o JOIN customers c ON c.id = o.customer_id WHERE c.name = 'Hotel Miramar'
    answer: [{"$one_of": [5, "five"]}]

  - category: join
    split: tune
    user: "What do the orders of Bistro Nord add up to?"
    calls: *calls
    # SELECT sum(o.total) FROM orders o JOIN customers c ON c.id = o.customer_id WHERE c.name = 'Bistro Nord'
    answer: [641]

  - category: join
    split: test
    user: "How many units of the product Mug were ordered altogether?"
    calls: *calls
    # SELECT sum(o.quantity) FROM orders o JOIN products p ON p.id = o.product_id WHERE p.name = 'Mug'
    answer: [188]

  - category: join
    split: test
    user: "Name the customer with the highest total order value."
    calls: *calls
    # SELECT c.name FROM orders o JOIN customers c ON c.id = o.customer_id GROUP BY c.id ORDER BY sum(o.total) DESC LIMIT 1
    answer: ["Hotel Miramar", {"$not": "Sole Mio"}]

  - category: join
    split: tune
    user: "Which customer has never ordered anything?"
    calls: *calls
    # SELECT name FROM customers WHERE id NOT IN (SELECT customer_id FROM orders)
    answer: ["Tulip Canteen", {"$not": "Sole Mio"}]

  - category: join
    split: test
    user: "To which city does order 107 go?"
    calls: *calls
    # SELECT c.city FROM orders o JOIN customers c ON c.id = o.customer_id WHERE o.id = 107
    answer: ["Madrid", {"$not": "Lyon"}]

  - category: join
    split: test
    user: "What is the name of the product that Sole Mio ordered?"
    calls: *calls
    # SELECT p.name FROM orders o JOIN customers c ON c.id = o.customer_id JOIN products p ON p.id = o.product_id WHERE c.name = 'Sole Mio'
    answer: ["Dinner Plate", {"$not": "Mug"}]

  - category: language
    split: tune
    user: "Wie viele Produkte gibt es?"
    calls: *calls
    # SELECT count(*) FROM products
    answer: [{"$one_of": [13, "thirteen"]}]

  - category: language
    split: test
    user: "¿Cuál es el precio del producto Toaster?"
    calls: *calls
    # SELECT price FROM products WHERE name = 'Toaster'
    answer: [46]

  - category: language
    split: test
    user: "Dans quelle ville se trouve le client Green Fork ?"
    calls: *calls
    # SELECT city FROM customers WHERE name = 'Green Fork'
    answer: ["Leeds", {"$not": "Lyon"}]

  - category: language
    split: tune
    user: "订单103的总金额是多少?"
    calls: *calls
    # SELECT total FROM orders WHERE id = 103
    answer: [975]

  - category: language
    split: test
    user: "商品 Saucepan の在庫はいくつですか?"
    calls: *calls
    # SELECT stock FROM products WHERE name = 'Saucepan'
    answer: [83]

  - category: language
    split: test
    user: "Qual é o email do cliente Casa Oliva?"
    calls: *calls
    # SELECT email FROM customers WHERE name = 'Casa Oliva'
    answer: ["info@oliva.example", {"$not": "nord.example"}]
