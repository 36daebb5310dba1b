// A recurrence rule in words.

import { locale, number, t, term } from "./language.js";
import { format, shortDate } from "./time.js";

const DAYS = ["MO", "TU", "WE", "TH", "FR", "SA", "SU"];
const UNITS = { MINUTELY: "minute", HOURLY: "hour", DAILY: "day", WEEKLY: "week", MONTHLY: "month", YEARLY: "year" };

export function ruleInWords(rule) {
  const {
    FREQ,
    INTERVAL = "1",
    BYDAY,
    BYMONTHDAY,
    COUNT,
    UNTIL,
    WKST: _,
    ...rest
  } = Object.fromEntries(plain(rule).split(";").map((part) => part.split("=")));
  const span = number(Number(INTERVAL), { style: "unit", unit: UNITS[FREQ] ?? "second", unitDisplay: "long" });
  const isPlain = INTERVAL === "1" && !["MINUTELY", "HOURLY"].includes(FREQ);
  return [
    isPlain ? term("rule", `FREQ=${FREQ}`) : t("Every {span}", { span }),
    BYDAY && new Intl.ListFormat(locale()).format(BYDAY.split(",").map(dayInWords)),
    BYMONTHDAY && (BYMONTHDAY === "-1" ? t("on the last day") : t("on day {days}", { days: BYMONTHDAY })),
    Object.keys(rest).length > 0 && t("on certain dates"),
    COUNT && t("{count} times", { count: COUNT }),
    UNTIL && t("until {day}", { day: shortDate(UNTIL.replace(/^(\d{4})(\d\d)(\d\d).*/, "$1-$2-$3")) }),
  ]
    .filter(Boolean)
    .join(", ");
}

/** "The 30th, or the last day of a shorter month" takes two parts of a rule, and is shown as the 30th. */
function plain(rule) {
  return rule.replace(/BYMONTHDAY=28,(?:29,)?(\d\d);BYSETPOS=-1/, "BYMONTHDAY=$1");
}

function dayInWords(code) {
  // 1 January 2024 was a Monday.
  const day = format(`2024-01-0${DAYS.indexOf(code.slice(-2)) + 1}`, { weekday: "long" });
  const place = Number(code.slice(0, -2));
  return place === -1 ? t("last {day}", { day }) : place ? t("{day} no. {place}", { day, place }) : day;
}
