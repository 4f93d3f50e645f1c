-- A shop: bulk loading, single orders, then reports.
CREATE TABLE customer(id INTEGER PRIMARY KEY, name TEXT NOT NULL, city TEXT, credit REAL);
CREATE TABLE product(id INTEGER PRIMARY KEY, title TEXT, price INTEGER, stock INTEGER);
CREATE TABLE sale(id INTEGER PRIMARY KEY, customer INT, product INT, amount INT, day TEXT);
CREATE INDEX sale_customer ON sale(customer, day);
CREATE TRIGGER sold AFTER INSERT ON sale BEGIN
  UPDATE product SET stock = stock - new.amount WHERE id = new.product;
END;
BEGIN;
4000 INSERT INTO customer(name, city, credit)
  VALUES (word() || ' ' || word(), substr(word(), 1, 2), pick(100000) / 100.0);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3000)
  INSERT INTO product SELECT i, word() || '-' || i, 50 + pick(9000), pick(500) FROM n;
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 30000)
  INSERT INTO sale SELECT i, 1 + pick(4000), 1 + pick(1 + pick(3000)), 1 + pick(5),
    date('2020-01-01', '+' || pick(900) || ' days') FROM n;
COMMIT;
CREATE INDEX customer_name ON customer(name);
2000 SELECT day, title, amount * price FROM sale JOIN product ON product.id = product
  WHERE customer = (SELECT pick(4000)) ORDER BY day DESC LIMIT 5;
2000 UPDATE customer SET credit = credit * 0.9 + 5 WHERE id = (SELECT pick(4000));
2 SELECT city, count(*), sum(amount * price), round(avg(credit), 2) FROM sale
  JOIN customer c ON c.id = customer JOIN product p ON p.id = product GROUP BY city ORDER BY 3 DESC;
20 SELECT upper(name) FROM customer WHERE name LIKE '%ta%n%' AND credit BETWEEN 100 AND 700;
SELECT substr(day, 1, 7), count(DISTINCT customer) FROM sale GROUP BY 1;
SELECT title, rank() OVER (ORDER BY stock) FROM product WHERE id IN (SELECT product FROM sale);
DELETE FROM sale WHERE day < '2020-09-01' AND amount < 4;
SELECT name FROM customer c WHERE NOT EXISTS (SELECT 1 FROM sale WHERE customer = c.id);
