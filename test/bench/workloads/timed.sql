-- A forum: posting and voting, page views, searches, statistics and a clean-up.
CREATE TABLE member(id INTEGER PRIMARY KEY, nick TEXT UNIQUE, karma INTEGER DEFAULT 0);
CREATE TABLE post(id INTEGER PRIMARY KEY, topic INT, author INT, posted INT, score REAL, body TEXT);
CREATE TABLE vote(post INT, member INT, up INT, PRIMARY KEY (post, member)) WITHOUT ROWID;
CREATE INDEX post_topic ON post(topic, posted);
BEGIN;
6000 INSERT OR IGNORE INTO member(nick) VALUES (word() || pick(100));
WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < 40000)
  INSERT INTO post SELECT i, pick(2500), 1 + pick(1 + pick(5900)), 1600000000 + i * 700 + pick(600),
    pick(1000) / 10.0, printf('%s %s, %s %s.', word(), word(), word(), word()) FROM n;
WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < 50000)
  INSERT OR REPLACE INTO vote SELECT 1 + pick(40000), 1 + pick(5900), pick(4) > 0 FROM n;
COMMIT;
CREATE INDEX post_author ON post(author);
3000 INSERT INTO vote VALUES (1 + pick(300), 1 + pick(50), 1)
  ON CONFLICT DO UPDATE SET up = 1 - up;
2500 SELECT nick, body, (SELECT count(*) FROM vote WHERE vote.post = post.id) FROM post
  LEFT JOIN member ON member.id = author WHERE topic = (SELECT pick(2500)) ORDER BY posted LIMIT 10;
UPDATE member SET karma = (SELECT coalesce(sum(CASE WHEN up THEN 2 ELSE -1 END), 0)
  FROM post JOIN vote ON vote.post = post.id WHERE author = member.id);
6 SELECT id, length(body) FROM post WHERE body LIKE '%sho%' OR (score > 99 AND topic % 3 = 0);
2 SELECT strftime('%Y-%m', posted, 'unixepoch') AS month, count(*), max(score),
  count(DISTINCT author) FROM post GROUP BY month HAVING count(*) > 10;
SELECT topic, sum(score) OVER (PARTITION BY topic ORDER BY posted) FROM post WHERE id % 4 = 0;
SELECT body FROM post ORDER BY substr(body, 3), id;
SELECT author FROM post WHERE score > 80 EXCEPT SELECT member FROM vote WHERE NOT up;
DELETE FROM post WHERE author IN (SELECT id FROM member WHERE karma < 6);
SELECT count(*), total(score) FROM post;
