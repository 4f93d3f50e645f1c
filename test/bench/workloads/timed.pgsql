-- An airline: timetables, bookings with a trigger, searches for connections, then statistics. In
-- single-user mode a semicolon and an empty line end a command.
CREATE TABLE airport (code text PRIMARY KEY, country int, latitude float8, longitude float8);

CREATE TABLE flight (number int PRIMARY KEY, origin text REFERENCES airport, target text REFERENCES airport,
  leaves timestamp, takes interval, free int DEFAULT 180);

CREATE TABLE passenger (id bigint PRIMARY KEY, email text UNIQUE, miles int DEFAULT 0, wishes jsonb);

CREATE TABLE booking (flight int REFERENCES flight, passenger bigint REFERENCES passenger, fare numeric, PRIMARY KEY (flight, passenger));

INSERT INTO airport SELECT 'A' || lpad(n::text, 3, '0'), n % 17, sin(n) * 70, cos(n * 3) * 180 FROM generate_series(0, 119) n;

INSERT INTO flight SELECT n, 'A' || lpad((n * 7 % 120)::text, 3, '0'), 'A' || lpad((n * n % 113)::text, 3, '0'),
  timestamp '2024-05-01' + n * interval '7 minutes', make_interval(mins => 40 + n * 13 % 500) FROM generate_series(1, 7000) n;

INSERT INTO passenger SELECT n, left(md5('p' || n), 8) || n || '@mail.example', 0,
  ('{"seat": "' || chr(65 + n % 6) || '", "bags": [' || n % 23 || ', ' || n % 7 || ']}')::jsonb FROM generate_series(1, 8000) n;

CREATE INDEX ON flight (origin, leaves);

CREATE INDEX ON booking (passenger);

CREATE FUNCTION take_seat() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
  UPDATE flight SET free = free - 1 WHERE number = NEW.flight; RETURN NEW; END $$;

CREATE TRIGGER seat AFTER INSERT ON booking FOR EACH ROW EXECUTE FUNCTION take_seat();

INSERT INTO booking SELECT 1 + n * 17 % 7000, 1 + n * 29 % 7993, 49.5 + n % 400 FROM generate_series(1, 9000) n ON CONFLICT DO NOTHING;

ANALYZE airport, flight, passenger, booking;

DO $$ DECLARE best int; spent numeric; BEGIN
  FOR n IN 1..750 LOOP
    EXECUTE format('SELECT min(b.number) FROM flight a JOIN flight b ON b.origin = a.target
      AND b.leaves BETWEEN a.leaves + a.takes AND a.leaves + interval ''2 days''
      JOIN airport p ON p.code = b.target WHERE a.number = %s AND p.country <> %s', n * 8, n % 17) INTO best;
    EXECUTE format('INSERT INTO booking VALUES (%s, %s, %s) ON CONFLICT (flight, passenger) DO UPDATE SET fare = excluded.fare',
      coalesce(best, 1), n * 9, 80 + n / 3.0);
    EXECUTE format('SELECT sum(fare) FROM booking WHERE passenger = (SELECT id FROM passenger WHERE email = %L)',
      left(md5('p' || n * 9), 8) || n * 9 || '@mail.example') INTO spent;
    EXECUTE format('UPDATE passenger SET miles = miles + %s WHERE id = %s', round(spent), n * 9);
  END LOOP; END $$;

SELECT country, count(*), sum(fare), percentile_disc(0.5) WITHIN GROUP (ORDER BY fare)
  FROM booking JOIN flight ON number = flight JOIN airport ON code = origin GROUP BY ROLLUP (country) ORDER BY 1;

SELECT date_trunc('week', leaves), avg(takes), sum(180 - free) FROM flight GROUP BY 1 HAVING count(*) > 5 ORDER BY 1;

SELECT max(gap) FROM (SELECT leaves - lag(leaves) OVER (PARTITION BY origin ORDER BY leaves) AS gap FROM flight) gaps;

SELECT wishes->>'seat', sum(bag::int) FROM passenger, jsonb_array_elements_text(wishes->'bags') bag GROUP BY 1 ORDER BY 1;

SELECT count(*), max(regexp_replace(email, '[0-9]+', '#', 'g')) FROM passenger p
  WHERE email ILIKE '%A%@%' AND NOT EXISTS (SELECT FROM booking WHERE passenger = p.id AND fare > 300);

SELECT round(sum(sqrt((a.latitude - b.latitude) ^ 2 + (a.longitude - b.longitude) ^ 2))::numeric, 1)
  FROM flight JOIN airport a ON a.code = origin JOIN airport b ON b.code = target;

WITH RECURSIVE reach(code) AS (SELECT 'A001' UNION SELECT target FROM reach JOIN flight ON origin = code) SELECT count(*) FROM reach;

DELETE FROM booking WHERE flight IN (SELECT number FROM flight WHERE takes > interval '8 hours');

SELECT count(*), sum(miles) FROM passenger LEFT JOIN booking ON passenger = id;
