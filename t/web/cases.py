"""What a person does in the web UI, on the data of t/lib-web.sh."""
import calendar
import collections
import csv
import glob
import json
import os
import subprocess
import time
import unittest

from browser import Browser
from selenium.webdriver import ActionChains
from selenium.webdriver.common.keys import Keys

NOW = int(os.environ["SNUBA_NOW"])
MARKUP = "<img src=x><script>alert(1)</script>"
QUOTES = "it's 100% \"\\\" $HOME `id`\x1b[2J"


def setUpModule():
    global b
    b = Browser()
    unittest.addModuleCleanup(b.driver.quit)


def events(since, until=-1):
    """The example events from so many seconds ago, up to so many."""
    with open("events") as lines:
        every = [json.loads(line)[2] for line in lines]
    return [e for e in every if NOW - since <= e["data"]["received"] < NOW - until]


def run(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


class Case(unittest.TestCase):
    def tearDown(self):
        self.assertEqual(b.complaints(), [])

    def assertShows(self, text, selector="main"):
        self.assertIn(text, "".join(b.texts(selector)))

    def counts(self):
        self.assertEqual(b.texts(".failure"), [])
        return {row[0]: int(row[1].replace(",", "")) for row in b.rows()}


class Explore(Case):
    def test_series_has_each_event_in_its_bucket(self):
        b.open("explore", table="events", since="6h", by="platform", interval=3600)
        wanted = collections.defaultdict(lambda: [0] * 7)
        for e in events(6 * 3600):
            wanted[e["platform"]][e["data"]["received"] // 3600 - NOW // 3600 + 6] += 1
        self.assertEqual(b.lines(), wanted)
        self.assertEqual(self.counts(), {name: sum(line) for name, line in wanted.items()})

    def test_series_keeps_to_the_largest_groups(self):
        b.open("explore", table="events", by="title", limit=2)
        top = collections.Counter(e["message"] for e in events(86400)).most_common(2)
        self.assertEqual({name: sum(line) for name, line in b.lines().items()}, dict(top))
        self.assertShows("there are more")

    def test_comparison(self):
        b.open("explore", table="events", since="1h")
        b.choose("compare", "The period before")
        now, before = len(events(3600)), len(events(7200, 3599))
        self.assertEqual(b.rows()[0][:3], ["All rows", str(now), str(before)])
        self.assertEqual([sum(line) for line in b.lines().values()], [now, before])

    def test_click_filters_and_the_url_holds_it(self):
        b.open("explore", table="events", view="table", by="tags[environment]")
        both = self.counts()
        b.click("staging")
        self.assertEqual(self.counts(), {"staging": both["staging"]})
        b.visit(b.driver.current_url)
        self.assertEqual(self.counts(), {"staging": both["staging"]})
        b.driver.back()
        b.wait(lambda: len(b.rows()) == 2)

    def test_any_value_can_be_clicked(self):
        for column, value in [("text", MARKUP), ("text", QUOTES), ("text", "null"),
                              ("text", "(empty)"), ("id", "9007199254740993"), ("labels", "1"),
                              ("ms", "NaN"), ("order", "2")]:
            with self.subTest(value):
                b.open("explore", table="odd", by=column)
                count = self.counts()[value]
                b.click(value)
                self.assertEqual(self.counts(), {value: count})

    def test_operators(self):
        for column, operator, value, count in [
                ("text", "!=", "=cmd()", 4), ("text", "contains", "0%", 1),
                ("text", "lacks", "cmd", 4), ("text", "matches", "^[<=]", 3),
                ("id", "in", "3, 4", 2), ("id", "not in", "3", 5), ("ms", ">=", "3", 2),
                ("text", "is not null", "", 5), ("labels", "=", "a", 2),
                ("id", "contains", "99", 2),
                ("at", "<", time.strftime("%Y-%m-%d %X", time.gmtime(NOW - 200)), 3)]:
            with self.subTest(operator):
                b.open("explore", table="odd", view="table", where=column, op=operator, value=value)
                self.assertEqual(self.counts(), {"All rows": count})
        b.open("explore", table="events", view="table", where="event_id", op="contains",
               value=events(3600)[0]["event_id"][-12:])
        self.assertIn("All rows", self.counts())

    def test_samples(self):
        b.open("explore", table="events", view="samples", limit=3)
        newest = max(e["datetime"] for e in events(3600))[:19].replace("T", " ")
        self.assertEqual((len(b.rows()), b.rows()[0][0]), (3, newest))
        b.click(newest)
        self.assertIn("tags[environment]", b.texts("dialog dt"))
        b.click("9001")
        self.assertEqual(b.state()["where"], ["project_id"])

    def test_distribution(self):
        b.open("explore", table="odd", view="distribution", of="ms")
        bars = b.lines()["count"]
        self.assertEqual({i + 1: n for i, n in enumerate(bars) if n}, {1: 1, 2: 2, 3: 1, 40: 1})
        b.click("Bins")
        b.click("2 to under 3")
        self.assertEqual(b.lines()["count"], [2])

    def test_zoom(self):
        b.open("explore", table="events", since="6h")
        mouse = ActionChains(b.driver).move_to_element(b.find("canvas"))
        mouse.click_and_hold().move_by_offset(100, 0).release().perform()
        b.settle()
        since, until = (NOW - calendar.timegm(time.strptime(b.state()[end][0], "%Y-%m-%d %X"))
                        for end in ["since", "until"])
        self.assertTrue(4 * 3600 > since > until > 2 * 3600)
        self.assertEqual(self.counts(), {"All rows": len(events(since, until))})

    def test_schemaless_table(self):
        b.open("explore")
        self.assertEqual((sum(b.lines()["count"]), b.texts("[name=table] :checked")),
                         (4, ["requests"]))
        for key, value, count in [("status", "500", 2), ("user `agent`", "007", 1),
                                  ("by", "true", 1), ("tags", "y", 2), ("geo.city", "null", 3)]:
            with self.subTest(key):
                b.open("explore", table="requests", by=key)
                self.assertEqual(self.counts()[value], count)
                b.click(value)
                self.assertEqual(self.counts()[value], count)
        b.open("explore", table="requests", view="distribution", of="ms",
               where="status", op=">=", value="500")
        self.assertEqual(b.texts(".figures dd")[:3], ["2", "20", "30"])
        b.open("explore", table="requests", view="samples")
        b.click(b.rows()[3][0])
        b.click("007")
        self.assertEqual((len(b.rows()), b.state()["where"]), (1, ["user `agent`"]))
        b.open("explore", table="requests", view="samples", column="path")
        self.assertEqual([row[1] for row in b.rows()], ["/a", "/a", "/b", "/a"])

    def test_every_entity_opens(self):
        b.open("explore")
        names = b.texts("[name=table] option")
        if not os.environ.get("SNUBA_TEST_LONG"):
            names = ["generic_metrics_counters_meta_tag_values", "groupassignee", "outcomes",
                     "quarantine", "sessions"]
        ids = {f"in.{column}": "1" for column in [
            "project_id", "org_id", "organization_id", "use_case_id", "metric_id", "tag_key"]}
        for name in names:
            for state in {}, ids, {"view": "samples", **ids}:
                with self.subTest(name, **state):
                    b.open("explore", table=name, **state)
                    self.assertEqual(b.texts(".failure"), [])

    def test_nothing_and_failures(self):
        b.open("explore", table="events", **{"in.project_id": "7"})
        b.click("Look at all times")
        b.wait(lambda: "at any time" in b.texts("main")[0])
        b.open("explore", table="events", since="9d", until="8d")
        b.click("Look at all times")
        b.wait(b.rows)
        self.assertEqual(self.counts(), {"All rows": len(events(86400))})
        b.open("explore", table="requests", view="distribution", of="path")
        self.assertShows("No numbers")
        b.open("explore", table="events", by="platfrom")
        self.assertShows('Did you mean "platform"', ".failure")
        self.assertEqual(b.texts(".failure pre"), ["BY platfrom\n   ^"])
        b.open("explore", table="events", since="yesterdayish")
        self.assertShows('not "yesterdayish"', ".failure")
        b.open("explore", table="evnts")
        self.assertShows('Did you mean "events"', ".failure")

    def test_command_line_gives_the_same_rows(self):
        b.open("explore", table="odd", view="table", by="id", where="text", op="=", value=QUOTES)
        b.click("Command line")
        command = b.texts(".provenance pre")[0]
        self.assertNotIn("\x1b", command)
        self.assertEqual(run("bash", "-c", command + " -o tsv").split("\n")[1:], ["3\t1", ""])
        b.click("Plan")
        b.wait(lambda: "FROM `odd_local`" in "".join(b.texts(".provenance pre")))
        b.click("Edit as SnQL")
        self.assertEqual(b.rows(), [["3", "1"]])

    def test_stored_text_stays_text(self):
        b.open("explore", table="odd", view="samples")
        self.assertIn(MARKUP, b.rows()[0])
        self.assertEqual(b.texts("main img, main script"), [])
        b.click("Export CSV")
        with open(b.wait(lambda: glob.glob("odd-*.csv"))[0], newline="") as file:
            texts = [row["text"] for row in csv.DictReader(file)]
        self.assertEqual(texts[:2], [MARKUP, "'=cmd()"])

    def test_keyboard_alone(self):
        def tab_to(name):
            for _ in range(40):
                if b.focus() == name:
                    return
                b.press(Keys.TAB)
                self.assertTrue(b.focus(), "a control has no name")
            self.fail(f"Tab never reaches {name}")

        b.open("explore", table="events", view="table")
        b.visit(b.driver.current_url)
        tab_to("Add group")
        b.press(Keys.ENTER, "platform", Keys.ENTER)
        self.assertEqual(self.counts(), collections.Counter(e["platform"] for e in events(86400)))
        tab_to("Keep only platform java")
        b.press(Keys.ENTER)
        self.assertEqual(list(self.counts()), ["java"])

    def test_narrow_pages_do_not_scroll_sideways(self):
        b.emulate(360, 700, "dark")
        self.addCleanup(b.emulate, 1280, 900, "light")
        for view in "series", "samples":
            b.open("explore", table="events", view=view, by="title", compare="3600")
            self.assertLessEqual(b.script("return document.documentElement.scrollWidth"), 360)


class Query(Case):
    def test_typed_and_run_with_a_key(self):
        b.open("query", since="1d", project="9001")
        b.find("textarea").send_keys("match (events) select count() by platform;")
        b.find("textarea").send_keys(Keys.CONTROL, Keys.ENTER)
        b.settle()
        self.assertEqual(self.counts(), collections.Counter(e["platform"] for e in events(86400)))
        self.assertIn("match (events)", b.state()["text"][0])

    def test_times_are_drawn(self):
        b.open("query", since="1d", project="9001",
               text="MATCH (events) SELECT count() AS n BY time")
        self.assertEqual(sum(b.lines()["n"]), len(events(86400)))

    def test_long_results_are_cut(self):
        b.open("query", since="1d", project="9001", text="MATCH (events) SELECT group_id")
        self.assertEqual(len(b.rows()), 2000)
        self.assertShows("the first 2,000 rows")

    def test_errors_have_a_caret(self):
        b.open("query", text="MATCH (odd)\nSELECT txt")
        self.assertEqual(b.texts(".failure pre"), ["SELECT txt\n       ^"])

    def test_mql(self):
        with open(os.path.join(os.environ["SNUBA_HOME"], "mappings.json"), "w") as file:
            json.dump({"c:sessions/session@none": 5}, file)
        b.open("query", language="mql", since="1h", project="1", org="1",
               text="sum(c:sessions/session@none)")
        self.assertEqual(b.texts("th"), ["aggregate_value"])

    def test_sql(self):
        b.open("query", text="SELECT path, count(*) FROM requests GROUP BY path")
        self.assertEqual(self.counts(), {"/a": 3, "/b": 1})
        b.open("query", text="DROP TABLE requests")
        self.assertShows("drops no tables", ".failure")
        b.open("query", text="SHOW TABLES")
        self.assertIn("requests", [row[0] for row in b.rows()])


class Login(Case):
    def test_link_and_token(self):
        b.open("explore", table="odd")
        b.click("Log out")
        self.assertShows("Log in to Snuba")
        b.press("not the token", Keys.ENTER)
        b.wait(lambda: b.texts(".failure"))
        with open(os.path.join(os.environ["SNUBA_HOME"], "api-token")) as file:
            token = file.read().strip()
        b.press(token, Keys.ENTER)
        b.wait(lambda: b.rows() == [["All rows", "6"]])
        self.assertNotIn(token, b.script("return JSON.stringify(localStorage)"))

        b.script("localStorage.setItem('snuba-pass', '1.0')")
        b.open("migrations")
        self.assertShows("Log in to Snuba")
        b.visit(b.base + "#login=1.0")
        self.assertShows("has expired")
        b.visit(b.link)
        self.assertEqual((b.driver.current_url, b.texts("h1")), (b.base, ["Explore"]))


class Admin(Case):
    def test_drift_is_found_and_mended(self):
        b.open("doctor")
        self.assertShows("groupassignee_local")
        self.assertIn("snuba-migrate up", b.texts("pre"))
        b.open("migrations")
        self.assertShows("2 differences")
        b.click("SQL")
        self.assertShows("CREATE TABLE")
        b.click("Apply")
        b.click("Yes, apply")
        self.assertShows("mended")
        self.assertShows("current")
        run("snuba-migrate", "check")
        b.open("doctor")
        self.assertIn("schemaok", b.texts(".checks li"))

    def test_settings(self):
        b.open("settings")
        b.find("[id='api.cache_ms']").send_keys(Keys.CONTROL, "a", Keys.NULL, "250", Keys.ENTER)
        b.wait(lambda: b.texts(".badge") == ["changed"])
        b.open("settings")
        self.assertEqual(b.find("[id='api.cache_ms']").get_attribute("value"), "250")
        b.find("[aria-label='Reset api.cache_ms']").click()
        b.settle()
        self.assertEqual(b.find("[id='api.cache_ms']").get_attribute("value"), "1000")

    def test_subscriptions(self):
        b.open("subscriptions")
        self.assertShows("No subscriptions")
        query = "MATCH (events) SELECT count() AS n WHERE title = '<b>'"
        run("snuba-subscribe", "add", "--project", "9001", "--window", "5m", query)
        b.click("Refresh")
        self.assertEqual(b.rows(), [["never run", "events", query, "1m", "5m", "never"]])
        b.click(query)
        self.assertShows("for a scheduler")
        b.click("Remove")
        b.click("Yes, remove")
        self.assertShows("No subscriptions")
        self.assertEqual(run("snuba-subscribe", "list"), "")


unittest.main()
