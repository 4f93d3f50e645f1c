/* Runs an SQL script on a database in memory. A statement that starts with a number is parsed and
 * run that many times. The script may call pick(N), a seeded number below N, and word(). */
#include "driver.h"
#include <sqlite3.h>

static uint32_t next_random(sqlite3_context *context) {
  uint64_t *state = sqlite3_user_data(context);
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  return *state >> 33;
}

static void pick(sqlite3_context *context, int count, sqlite3_value **arguments) {
  (void)count;
  sqlite3_result_int64(context, next_random(context) % sqlite3_value_int64(arguments[0]));
}

static void word(sqlite3_context *context, int count, sqlite3_value **arguments) {
  (void)count, (void)arguments;
  char text[10];
  int length = 3 + next_random(context) % 8;
  for (int i = 0; i < length; i++)
    text[i] = "eeettaaooinnsshrdlcumwfgypb"[next_random(context) % 27];
  sqlite3_result_text(context, text, length, SQLITE_TRANSIENT);
}

/* Returns the rest of the script. */
static const char *execute(sqlite3 *db, const char *sql, unsigned long long *hash) {
  sqlite3_stmt *statement;
  if (sqlite3_prepare_v2(db, sql, -1, &statement, &sql) != SQLITE_OK)
    require(false, sqlite3_errmsg(db));
  while (statement && sqlite3_step(statement) == SQLITE_ROW) {
    for (int i = 0; i < sqlite3_column_count(statement); i++) {
      const unsigned char *text = sqlite3_column_text(statement, i);
      *hash = digest(*hash, text, sqlite3_column_bytes(statement, i));
    }
  }
  if (sqlite3_finalize(statement) != SQLITE_OK)
    require(false, sqlite3_errmsg(db));
  return sql;
}

static void work(const char *input, size_t size) {
  sqlite3 *db;
  uint64_t seed = size;
  unsigned long long hash = 0;
  require(sqlite3_open(":memory:", &db) == SQLITE_OK, "sqlite3_open");
  sqlite3_create_function(db, "pick", 1, SQLITE_UTF8, &seed, pick, NULL, NULL);
  sqlite3_create_function(db, "word", 0, SQLITE_UTF8, &seed, word, NULL, NULL);
  while (*input) {
    char *sql;
    long times = strtol(input, &sql, 10);
    do
      input = execute(db, sql, &hash);
    while (--times > 0);
  }
  printf("%d changes, %llx\n", sqlite3_total_changes(db), hash);
  sqlite3_close(db);
}

int main(int argc, char **argv) {
  return drive(argc, argv);
}
