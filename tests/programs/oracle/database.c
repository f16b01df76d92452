// Takes SQLite through much of SQL, in the same steps every time.
#include <sqlite3.h>
#include <stdio.h>

static const char *const statements[] = {
    "create table part(id integer primary key, name text unique, weight real, kind int, note)",
    "create table sale(part references part on delete cascade, day text, amount int "
    "check(amount >= 0), primary key(part, day)) without rowid",
    "create table log(entry); pragma foreign_keys = on",
    "create trigger logged after update on part begin insert into log values(old.name); end",
    "with recursive n(i) as (select 1 union all select i + 1 from n where i < 600) "
    "insert into part select i, printf('part-%05d', i * 7919 % 10007), i / 7.0, i % 13, "
    "case i % 4 when 0 then null when 1 then zeroblob(i * 9) else hex(i) end from n",
    "insert into sale select id, date('2020-01-01', '+' || (id * k % 365) || ' days'), id * k % 97 "
    "from part, (select 1 k union select 2 union select 5) where true "
    "on conflict do update set amount = amount + excluded.amount",
    "create index by_kind on part(kind, weight desc) where kind > 1; analyze",
    "create view totals as select kind, count(*) n, sum(amount) total, avg(weight) "
    "from part left join sale on id = part group by kind having n > 2",
    "select * from totals order by total desc limit 5 offset 1",
    "select name, rank() over w, sum(weight) over (w rows 2 preceding), lag(id) over w from part "
    "window w as (partition by kind order by weight) order by 3 desc, 1 limit 4",
    "select count(distinct substr(name, 6, 2)), max(length(note)), min(upper(name)) from part "
    "where name like '%1_3%' or name glob '*[27]' or id in (select part from sale where amount=3)",
    "select kind from part except select amount from sale where amount % 2 intersect select 4",
    "select json_group_array(json_object('id', id, 'w', round(weight, 2))) from part where id < 4",
    "select key, value from json_each('{\"a\": [1, 2.5e3, null], \"b\": \"\\u00e9\"}')",
    "begin; update part set weight = weight * 2, name = replace(name, '-', '+') where kind = 3;"
    "savepoint s; delete from part where id % 3 = 0; rollback to s; delete from part where id > "
    "400;"
    "commit",
    "insert into part(id) values(1)",
    "select nothing from nowhere",
    "alter table part add column extra default 5; alter table part rename column note to remark",
    "create virtual table words using fts5(body); insert into words select name || ' ' || kind "
    "from part; select count(*) from words where words match 'part AND 7'",
    "create virtual table boxes using rtree(id, low, high); insert into boxes select id, weight, "
    "weight + kind from part; select count(*) from boxes where low < 20 and high > 15",
    "select strftime('%Y %j', day), cast(amount as text), quote(day) from sale order by 2, 1 limit "
    "3",
    "drop view totals; drop index by_kind; vacuum; pragma integrity_check",
};

static int print_row(void *unused, int count, char **values, char **names) {
    (void)unused, (void)names;
    for (int index = 0; index < count; index++)
        printf("%s%c", values[index] ? values[index] : "null", index + 1 < count ? '|' : '\n');
    return 0;
}

int main(void) {
    // SQLite compares and hashes addresses, which differ between the tools' allocators.
    static _Alignas(1 << 12) char pages[4400 * 1000];
    sqlite3_config(SQLITE_CONFIG_PAGECACHE, pages, 4400, 1000);
    sqlite3_test_control(SQLITE_TESTCTRL_PRNG_SEED, 1, NULL);
    sqlite3 *database;
    if (sqlite3_open(":memory:", &database))
        return 1;
    sqlite3_exec(database, "pragma temp_store = memory", NULL, NULL, NULL);
    for (size_t index = 0; index < sizeof statements / sizeof *statements; index++)
        if (sqlite3_exec(database, statements[index], print_row, NULL, NULL))
            printf("error: %s\n", sqlite3_errmsg(database));
    return sqlite3_close(database);
}
