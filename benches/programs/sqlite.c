/* Runs the SQL in the first argument on an empty database, printing the first column of each row. */
#include "sqlite3.c"

static int print_row(void *context, int columns, char **values, char **headings) {
  return puts(values[0] ? values[0] : "NULL") < 0;
}

int main(int argc, char **argv) {
  sqlite3 *database;
  if (argc != 2 || sqlite3_open(":memory:", &database) != SQLITE_OK) return 2;
  return sqlite3_exec(database, argv[1], print_row, NULL, NULL);
}
