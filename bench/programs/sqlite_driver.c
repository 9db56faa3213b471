/* Fills an in-memory shop database, queries and changes it, and prints a checksum of each statement's rows. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "driver.h"
#include "sqlite3.h"

enum { CUSTOMERS = 4000, PRODUCTS = 500, ORDERS = 40000 };

static sqlite3 *database;

/* This copy of SQLite calls it to register extensions, of which we want none. */
int sqlite3_sqlean_init(sqlite3 *connection, char **error, const sqlite3_api_routines *routines) {
    return SQLITE_OK;
}

static const char SCHEMA[] =
    "CREATE TABLE customer(id INTEGER PRIMARY KEY, name TEXT NOT NULL, region INT, joined TEXT, referrer INT);"
    "CREATE TABLE product(id INT PRIMARY KEY, title TEXT COLLATE NOCASE, price REAL CHECK(price > 0)) WITHOUT ROWID;"
    "CREATE TABLE sale(id INTEGER PRIMARY KEY, customer INT REFERENCES customer ON DELETE CASCADE,"
    "                  product INT REFERENCES product, quantity INT, note TEXT);"
    "CREATE TABLE stock(product INTEGER PRIMARY KEY, sold INT) STRICT;"
    "CREATE TABLE audit(product INT, change REAL);"
    "CREATE INDEX sale_by_customer ON sale(customer, product);"
    "CREATE VIEW line AS SELECT sale.*, price * quantity AS amount FROM sale JOIN product ON product = product.id;"
    "CREATE TRIGGER repriced AFTER UPDATE OF price ON product"
    "    BEGIN INSERT INTO audit VALUES(new.id, new.price - old.price); END;"
    "PRAGMA foreign_keys = ON;";

static const char *const STATEMENTS[] = {
    "CREATE INDEX sale_by_note ON sale(lower(note)) WHERE quantity > 3",
    "ANALYZE",
    "SELECT region, count(*), sum(amount), avg(quantity), min(note), max(amount)"
    " FROM line JOIN customer ON customer = customer.id GROUP BY region ORDER BY region",
    "SELECT note, id FROM sale ORDER BY note DESC, id",
    "SELECT name, count(DISTINCT product) FROM customer LEFT JOIN sale ON customer = customer.id AND quantity > 7"
    " GROUP BY customer.id HAVING count(*) <> 2 ORDER BY 2 DESC, customer.id",
    "SELECT id, rank() OVER (PARTITION BY product ORDER BY quantity),"
    " sum(amount) OVER (ORDER BY id ROWS BETWEEN 5 PRECEDING AND 2 FOLLOWING) FROM line WHERE id % 3 = 0 ORDER BY id",
    "WITH RECURSIVE chain(id, depth) AS (SELECT 1, 0 UNION ALL"
    " SELECT customer.id, depth + 1 FROM chain JOIN customer ON referrer = chain.id WHERE customer.id < 800)"
    " SELECT depth, count(*), total(id) FROM chain GROUP BY depth",
    "SELECT upper(note), replace(note, 'te', '-'), instr(note, 'na'), hex(substr(note, -3)), quote(trim(note, 'te'))"
    " FROM sale WHERE note LIKE '%ta_e%' OR note GLOB '[k-n]*o' ORDER BY id",
    "SELECT printf('%08.3f %x %-12s %e', amount, id, note, amount / 7), round(amount / 3, 2), CAST(amount AS INT),"
    " CAST(amount || 'e-3' AS REAL), (id << 40) / -quantity, ~id >> 3, id * 922337203685477580"
    " FROM line WHERE id % 4 = 1 ORDER BY id",
    "SELECT strftime('%Y %j %w', joined), date(joined, '+45 days', 'start of month'), julianday(joined),"
    " unixepoch(joined) FROM customer ORDER BY id",
    "SELECT key, type, value FROM json_each((SELECT json_group_array(json_set("
    " json_object('name', name, 'at', json_array(region, id / 8.0)), '$.by', referrer)) FROM customer))",
    "SELECT customer FROM sale WHERE quantity = 9 INTERSECT SELECT id FROM customer WHERE region IN (1, 5, 8, 13)"
    " EXCEPT SELECT referrer FROM customer UNION SELECT -id FROM product WHERE title BETWEEN 'N' AND 'S' ORDER BY 1",
    "SELECT id, (SELECT group_concat(product, '/' ORDER BY product) FROM sale WHERE customer = customer.id)"
    " FROM customer WHERE EXISTS (SELECT 1 FROM sale WHERE customer = customer.id AND quantity = 1) ORDER BY id",
    "INSERT INTO stock SELECT product, quantity FROM sale WHERE true"
    " ON CONFLICT(product) DO UPDATE SET sold = sold + excluded.sold",
    "UPDATE product SET price = price * 1.07 FROM stock WHERE product = id AND sold % 2 RETURNING id, price",
    "SAVEPOINT trial",
    "UPDATE sale SET note = note || zeroblob(id % 50) || note, quantity = quantity + 1 WHERE id % 2 = 0",
    "ROLLBACK TO trial",
    "RELEASE trial",
    "DELETE FROM customer WHERE region % 4 = 0",
    "ALTER TABLE audit RENAME COLUMN change TO difference",
    "VACUUM",
    "SELECT * FROM audit NATURAL FULL JOIN stock ORDER BY product",
    "SELECT * FROM sale",
    "PRAGMA integrity_check",
};

static void expect(int status, int wanted) {
    if (status != wanted) {
        fprintf(stderr, "status %d: %s\n", status, sqlite3_errmsg(database));
        exit(1);
    }
}

static void sql_below(sqlite3_context *context, int count, sqlite3_value **arguments) {
    sqlite3_result_int64(context, random_below(sqlite3_value_int(arguments[0])));
}

static void sql_word(sqlite3_context *context, int count, sqlite3_value **arguments) {
    char word[12];
    sqlite3_result_text(context, word, random_word(word), SQLITE_TRANSIENT);
}

static sqlite3_stmt *prepare(const char *sql) {
    sqlite3_stmt *statement;
    expect(sqlite3_prepare_v2(database, sql, -1, &statement, NULL), SQLITE_OK);
    return statement;
}

static void fill(const char *insert, int rows) {
    sqlite3_stmt *statement = prepare(insert);
    expect(sqlite3_exec(database, "BEGIN", NULL, NULL, NULL), SQLITE_OK);
    for (int id = 1; id <= rows; id++) {
        sqlite3_bind_int(statement, 1, id);
        expect(sqlite3_step(statement), SQLITE_DONE);
        sqlite3_reset(statement);
    }
    sqlite3_finalize(statement);
    expect(sqlite3_exec(database, "COMMIT", NULL, NULL, NULL), SQLITE_OK);
}

static void report(const char *sql) {
    sqlite3_stmt *statement = prepare(sql);
    uint64_t sum = CHECKSUM_START;
    int rows = 0;
    int status;
    for (; (status = sqlite3_step(statement)) == SQLITE_ROW; rows++) {
        for (int column = 0; column < sqlite3_column_count(statement); column++) {
            int type = sqlite3_column_type(statement, column);
            const unsigned char *text = sqlite3_column_text(statement, column);
            sum = checksum(sum + type, text, sqlite3_column_bytes(statement, column));
        }
    }
    expect(status, SQLITE_DONE);
    sqlite3_finalize(statement);
    printf("%-40.40s %6d rows %7d changes %016" PRIx64 "\n", sql, rows, sqlite3_total_changes(database), sum);
}

int main(void) {
    expect(sqlite3_open(":memory:", &database), SQLITE_OK);
    sqlite3_create_function(database, "below", 1, SQLITE_UTF8, NULL, sql_below, NULL, NULL);
    sqlite3_create_function(database, "word", 0, SQLITE_UTF8, NULL, sql_word, NULL, NULL);
    expect(sqlite3_exec(database, SCHEMA, NULL, NULL, NULL), SQLITE_OK);
    fill("INSERT INTO customer VALUES(?1, word(), below(20), datetime(9e8 + below(9e8), 'unixepoch'), below(?1))",
         CUSTOMERS);
    fill("INSERT INTO product VALUES(?1, upper(word()) || word(), (1 + below(50000)) / 100.0)", PRODUCTS);
    fill("INSERT INTO sale VALUES(?1, 1 + below((SELECT max(id) FROM customer)),"
         " 1 + below((SELECT max(id) FROM product)), 1 + below(9), word() || ' ' || word())",
         ORDERS);
    for (size_t index = 0; index < COUNT(STATEMENTS); index++)
        report(STATEMENTS[index]);
    expect(sqlite3_exec(database, "INSERT INTO product VALUES(0, 'free', 0)", NULL, NULL, NULL), SQLITE_CONSTRAINT);
    puts(sqlite3_errmsg(database));
    expect(sqlite3_exec(database, "SELECT FROM sale", NULL, NULL, NULL), SQLITE_ERROR);
    puts(sqlite3_errmsg(database));
    expect(sqlite3_close(database), SQLITE_OK);
    return 0;
}
