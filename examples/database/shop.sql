-- Sample data for a wholesaler of kitchen goods. The companies are fictional.
-- Comments inside CREATE TABLE reach the model, because SQLite stores the statement's text.
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, city TEXT, country TEXT, email TEXT);
CREATE TABLE products (
  id INTEGER PRIMARY KEY, name TEXT, price REAL, stock INTEGER,
  category TEXT -- 'Cookware', 'Tableware' or 'Appliances'
);
CREATE TABLE orders (
  id INTEGER PRIMARY KEY,
  customer_id INTEGER REFERENCES customers(id),
  product_id INTEGER REFERENCES products(id),
  quantity INTEGER, total REAL,
  status TEXT, -- 'pending', 'shipped' or 'cancelled'
  order_date TEXT -- YYYY-MM-DD
);

INSERT INTO customers VALUES
  (1, 'Cafe Aurora', 'Lisbon', 'Portugal', 'orders@aurora.example'),
  (2, 'Bistro Nord', 'Hamburg', 'Germany', 'einkauf@nord.example'),
  (3, 'Green Fork', 'Leeds', 'England', 'hello@greenfork.example'),
  (4, 'Hotel Miramar', 'Valencia', 'Spain', 'compras@miramar.example'),
  (5, 'Blue Lantern', 'Berlin', 'Germany', 'team@lantern.example'),
  (6, 'Casa Oliva', 'Madrid', 'Spain', 'info@oliva.example'),
  (7, 'Petit Four', 'Lyon', 'France', 'achats@petitfour.example'),
  (8, 'Harbour Deli', 'Bristol', 'England', 'shop@harbour.example'),
  (9, 'Kornblume', 'Berlin', 'Germany', 'post@kornblume.example'),
  (10, 'Sole Mio', 'Turin', 'Italy', 'ordini@solemio.example'),
  (11, 'Tulip Canteen', 'Utrecht', 'Netherlands', 'inkoop@tulip.example');

INSERT INTO products VALUES
  (1, 'Frying Pan', 34.5, 120, 'Cookware'),
  (2, 'Stockpot', 58, 45, 'Cookware'),
  (3, 'Wok', 41, 0, 'Cookware'),
  (4, 'Saucepan', 27.25, 83, 'Cookware'),
  (5, 'Dinner Plate', 6.5, 940, 'Tableware'),
  (6, 'Mug', 4.75, 610, 'Tableware'),
  (7, 'Salad Bowl', 12, 215, 'Tableware'),
  (8, 'Teapot', 22, 37, 'Tableware'),
  (9, 'Carafe', 15.5, 64, 'Tableware'),
  (10, 'Blender', 89, 18, 'Appliances'),
  (11, 'Toaster', 46, 29, 'Appliances'),
  (12, 'Espresso Machine', 420, 6, 'Appliances'),
  (13, 'Kettle', 31, 0, 'Appliances');

INSERT INTO orders VALUES
  (101, 1, 6, 48, 228, 'shipped', '2026-01-08'),
  (102, 2, 1, 6, 207, 'shipped', '2026-01-15'),
  (103, 4, 5, 150, 975, 'shipped', '2026-01-21'),
  (104, 3, 10, 2, 178, 'cancelled', '2026-01-29'),
  (105, 5, 3, 5, 205, 'shipped', '2026-02-03'),
  (106, 1, 12, 1, 420, 'shipped', '2026-02-10'),
  (107, 6, 7, 20, 240, 'shipped', '2026-02-12'),
  (108, 7, 4, 8, 218, 'shipped', '2026-02-19'),
  (109, 4, 11, 7, 322, 'cancelled', '2026-02-24'),
  (110, 8, 6, 36, 171, 'shipped', '2026-03-02'),
  (111, 2, 2, 3, 174, 'shipped', '2026-03-06'),
  (112, 9, 8, 12, 264, 'shipped', '2026-03-11'),
  (113, 4, 12, 3, 1260, 'shipped', '2026-03-17'),
  (114, 10, 5, 60, 390, 'cancelled', '2026-03-20'),
  (115, 3, 7, 14, 168, 'shipped', '2026-03-25'),
  (116, 5, 13, 4, 124, 'shipped', '2026-03-30'),
  (117, 1, 8, 9, 198, 'pending', '2026-04-02'),
  (118, 6, 1, 10, 345, 'shipped', '2026-04-07'),
  (119, 4, 6, 80, 380, 'pending', '2026-04-13'),
  (120, 7, 10, 1, 89, 'pending', '2026-04-16'),
  (121, 2, 5, 40, 260, 'pending', '2026-04-22'),
  (122, 4, 2, 2, 116, 'pending', '2026-04-27'),
  (123, 9, 6, 24, 114, 'pending', '2026-04-29');
