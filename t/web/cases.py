"""What a person does in the web UI, on the data of t/lib-web.sh."""
import collections
import csv
import datetime
import glob
import json
import os
import subprocess
import unittest

from browser import Browser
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
                ("text", "is not null", "", 5), ("labels", "=", "a", 2), ("id", "contains", "99", 2),
                ("at", "<", datetime.datetime.utcfromtimestamp(NOW - 200).isoformat(), 3)]:
            with self.subTest(operator):
                b.open("explore", table="odd", view="table", where=column, op=operator, value=value)
                self.assertEqual(self.counts(), {"All rows": count})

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

    def test_every_entity_opens(self):
        b.open("explore")
        for name in b.texts("[name=table] option"):
            for view in "series", "samples":
                with self.subTest(name=name, view=view):
                    ids = {f"in.{column}": "1" for column in [
                        "project_id", "org_id", "organization_id", "use_case_id", "metric_id",
                        "tag_key"] if view == "samples"}
                    b.open("explore", table=name, view=view, **ids)
                    self.assertEqual(b.texts(".failure"), [])

    def test_nothing_and_failures(self):
        b.open("explore", table="events", **{"in.project_id": "7"})
        self.assertShows("No rows")
        b.open("explore", table="events", by="platfrom")
        self.assertShows('Did you mean "platform"', ".failure")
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
        b.wait(lambda: "FROM odd_local" in "".join(b.texts(".provenance pre")))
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
        b.open("query", project="9001")
        b.find("textarea").send_keys("match (events) select count() by platform;")
        b.find("textarea").send_keys(Keys.CONTROL, Keys.ENTER)
        b.settle()
        self.assertEqual(self.counts(), collections.Counter(e["platform"] for e in events(86400)))
        self.assertIn("match (events)", b.state()["text"][0])

    def test_times_are_drawn(self):
        b.open("query", project="9001", text="MATCH (events) SELECT count() AS n BY time")
        self.assertEqual(sum(b.lines()["n"]), len(events(86400)))

    def test_long_results_are_cut(self):
        b.open("query", project="9001", text="MATCH (events) SELECT group_id")
        self.assertEqual(len(b.rows()), 2000)
        self.assertShows("the first 2,000 rows")

    def test_errors_have_a_caret(self):
        b.open("query", text="MATCH (odd)\nSELECT txt")
        self.assertEqual(b.texts(".failure pre"), ["SELECT txt\n       ^"])

    def test_mql(self):
        with open(os.path.join(os.environ["SNUBA_HOME"], "mappings.json"), "w") as file:
            json.dump({"c:sessions/session@none": 5}, file)
        b.open("query", language="mql", project="1", org="1", text="sum(c:sessions/session@none)")
        self.assertEqual(b.texts("th"), ["aggregate_value"])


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
    def test_migrations(self):
        b.open("migrations")
        self.assertShows("2 differences")
        b.click("SQL")
        self.assertShows("CREATE TABLE")
        b.click("Apply")
        b.click("Yes, apply")
        self.assertShows("mended")
        self.assertShows("current")
        run("snuba-migrate", "check")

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
