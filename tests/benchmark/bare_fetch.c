/* Usage: bare_fetch EXPORT QUERY...
 * The benchmark's yardstick: it fetches every cell of the queries, and does nothing with them. */
#include <sqlite3.h>
#include <stdio.h>

int main(int count, char **arguments)
{
    sqlite3 *database = NULL;
    if (count < 2 || sqlite3_open_v2(arguments[1], &database,
                                     SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK)
        return 1;
    unsigned long long rows = 0;
    unsigned long long sum = 0;
    for (int i = 2; i < count; i++) {
        sqlite3_stmt *query = NULL;
        if (sqlite3_prepare_v2(database, arguments[i], -1, &query, NULL) != SQLITE_OK) {
            fprintf(stderr, "%s\n", sqlite3_errmsg(database));
            return 1;
        }
        for (int columns = sqlite3_column_count(query); sqlite3_step(query) == SQLITE_ROW; rows++) {
            for (int j = 0; j < columns; j++)
                sum += sqlite3_column_type(query, j) == SQLITE_TEXT
                           ? *sqlite3_column_text(query, j)
                           : (unsigned long long)sqlite3_column_int64(query, j);
        }
        sqlite3_finalize(query);
    }
    printf("%llu rows, sum %llu\n", rows, sum);
    return sqlite3_close(database) != SQLITE_OK;
}
