-- A warehouse: loading, indexes, many short transactions, then reports. In single-user mode a
-- semicolon and an empty line end a command.
CREATE TABLE customer (id int PRIMARY KEY, name text NOT NULL, region int, credit numeric(10, 2));

CREATE TABLE product (id int PRIMARY KEY, title varchar(60), price numeric(8, 2) CHECK (price > 0), details jsonb);

CREATE TABLE sale (id serial PRIMARY KEY, customer int REFERENCES customer, product int REFERENCES product, count int, day date);

INSERT INTO customer SELECT n, initcap(substr(md5(n::text), 1, 10)), n * 7 % 23, n * 37 % 5000 FROM generate_series(1, 3000) n;

INSERT INTO product SELECT n, 'part ' || to_hex(n * 7919), 1 + n * 131 % 9000 / 100.0,
  jsonb_build_object('weight', n % 40, 'colour', (ARRAY['red', 'blue', 'grey'])[1 + n % 3]) FROM generate_series(1, 1500) n;

INSERT INTO sale (customer, product, count, day)
  SELECT 1 + n * 31 % 3000, 1 + n * n % 1500, 1 + n % 9, date '2022-01-01' + n % 700 FROM generate_series(1, 12000) n;

CREATE INDEX ON sale (customer, day);

CREATE INDEX ON customer (name);

ANALYZE customer, product, sale;

CREATE VIEW line AS SELECT s.id, s.day, c.id AS customer, c.name, c.region, p.title, s.count * p.price AS total
  FROM sale s JOIN customer c ON c.id = s.customer JOIN product p ON p.id = s.product;

DO $$ DECLARE spent numeric; seen bigint := 0; BEGIN
  FOR n IN 1..500 LOOP
    EXECUTE format('SELECT coalesce(sum(total), 0) FROM line WHERE customer = %s AND day > %L', n * 5, '2022-03-01') INTO spent;
    EXECUTE format('UPDATE customer SET credit = credit - %s WHERE id = %s', spent / 100, n * 5);
    EXECUTE format('INSERT INTO sale (customer, product, count, day) VALUES (%s, %s, 1, %L)', n, n * 2, '2024-01-01');
    EXECUTE format('SELECT count(*) FROM customer c WHERE id IN (%s, %s) AND EXISTS (SELECT FROM sale WHERE customer = c.id)', n, n + 9) INTO seen;
    DELETE FROM sale WHERE id = n * 11;
  END LOOP; END $$;

SELECT region, count(*), sum(total), round(avg(total), 3) FROM line GROUP BY region ORDER BY region;

SELECT to_char(day, 'YYYY-MM'), count(DISTINCT customer), max(title) FROM line GROUP BY 1 ORDER BY 1;

SELECT sum(place) FROM (SELECT rank() OVER (PARTITION BY region ORDER BY total DESC) AS place FROM line) ranked;

SELECT details->>'colour', sum((details->'weight')::int * count) FROM product p LEFT JOIN sale s ON s.product = p.id GROUP BY 1 ORDER BY 1;

SELECT md5(string_agg(upper(name) || credit, ',' ORDER BY name, id)) FROM customer WHERE name ~ '[a-f][0-9]' OR name LIKE '%7%';

SELECT count(*) FROM (SELECT customer FROM sale WHERE count > 5 EXCEPT SELECT id FROM customer WHERE credit < 900) rest;

WITH RECURSIVE chain(n, steps) AS (SELECT n::bigint, 0 FROM generate_series(2, 500) n UNION ALL
  SELECT CASE n % 2 WHEN 0 THEN n / 2 ELSE 3 * n + 1 END, steps + 1 FROM chain WHERE n > 1) SELECT max(steps) FROM chain;

UPDATE product SET price = price * 1.05, details = details || '{"sale": true}' WHERE id % 3 = 0;

VACUUM sale;

SELECT sum(credit) FROM customer;
