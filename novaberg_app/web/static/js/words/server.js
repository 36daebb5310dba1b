// The server's messages in German. It writes English; the first pattern that fits gives the German.

const TRANSLATIONS = [
  // Forms
  [/Must not be empty|Missing data for required/, "Das darf nicht leer sein."],
  [/Must have (?:at most|1 to) ([\d,]+) characters/, "Das darf höchstens $1 Zeichen haben."],
  [/The year must be from (\d+) to (\d+)/, "Das Jahr muss zwischen $1 und $2 liegen."],
  [/would end before it starts/, "Der Termin würde enden, bevor er beginnt."],
  [/Not an ISO date|Not a valid (?:date)?time/, "Das ist kein gültiger Zeitpunkt."],
  [/^rrule/, "Diese Wiederholung geht nicht."],
  [/changed elsewhere/, "Das wurde inzwischen auf einem anderen Gerät geändert."],
  [/at most (\d+) goals/, "Ein Charakter hat höchstens $1 Ziele. Lösche erst eines."],
  [/at most (\d+) channels/, "Du kannst höchstens $1 Kanäle haben."],
  [/Only your last message/, "Nur deine letzte Nachricht lässt sich bearbeiten."],
  [/Only the reply to the last/, "Nur die letzte Antwort lässt sich neu schreiben."],
  [/forgotten or edited|since been edited/, "Die Nachricht wurde inzwischen vergessen oder bearbeitet."],
  [/answered by another request/, "Diese Nachricht wird schon beantwortet."],
  // The model and the server
  [/has no model '(.*?)'/, "Der Modellserver kennt das Modell $1 nicht."],
  [/has no obvious chat model/, "Der Modellserver hat kein eindeutiges Chatmodell. Setze NOVABERG_LLM_MODEL."],
  [/did not finish its answer within ([\d.]+)/, "Das Modell hat nicht binnen $1 Sekunden geantwortet."],
  [/broke off its answer|answer does not end/, "Der Modellserver hat seine Antwort abgebrochen."],
  [/exceeds the model's context/, "Der Text ist zu lang für das Modell. NOVABERG_LLM_CONTEXT ist vielleicht zu hoch."],
  [/^The model.*(?:JSON|empty reply|schema)/, "Das Modell hat nichts Brauchbares geantwortet."],
  [/TLS certificate|certificate is not valid/, "Das Zertifikat des Servers ist ungültig."],
  [/model server.*answered with status (\d+)/i, "Der Modellserver antwortet mit Status $1."],
  [/model server/i, "Der Modellserver ist nicht erreichbar."],
  [/answered with status (\d+)/, "Der Server antwortet mit Status $1."],
  [/did not answer in time/, "Der Server hat nicht rechtzeitig geantwortet."],
  [/cannot be reached/, "Der Server ist nicht erreichbar."],
  [/redirects too often/, "Der Server leitet zu oft weiter."],
  [/database does not answer/, "Die Datenbank antwortet nicht. Versuch es gleich noch einmal."],
  [/disk.* is full/, "Die Festplatte des Servers ist voll."],
  [/worker stopped/, "Der Hintergrundprozess wurde mittendrin beendet."],
  [/Could not download|model hub refused/, "Das Modell ließ sich nicht herunterladen. Der Server braucht dafür Netz."],
  // Channels and speech
  [/(\S+) is in this server's own network/, "$1 liegt im Netz des Servers. NOVABERG_OUTBOUND_HOSTS kann es erlauben."],
  [/not an https address/, "Das ist keine https-Adresse."],
  [/ended this subscription/, "Der Browser hat dieses Abo beendet."],
  [/does not know the token/, "Telegram kennt das Token in NOVABERG_TELEGRAM_TOKEN nicht."],
  [/bot was blocked/, "Der Bot wurde in Telegram blockiert."],
  [/Another program is fetching/, "Ein anderes Programm holt die Nachrichten dieses Bots ab."],
  [/asks to slow down/, "Telegram bittet um eine Pause."],
  [/Telegram is off/, "Telegram ist auf diesem Server ausgeschaltet."],
  [/recording may last at most (\d+)/, "Eine Aufnahme darf höchstens $1 Minuten lang sein."],
  [/is no recording/, "Die Aufnahme ist nicht lesbar."],
  // What became of a write
  [/already stored|already remembered/, "Das ist schon gespeichert."],
  [/moved, deleted or declined/, "Das wurde schon verschoben, gelöscht oder abgelehnt."],
  [/held an explicit request/, "Die Nachricht enthielt einen ausdrücklichen Auftrag."],
  [/takes back nothing/, "Dazu ist nichts gespeichert."],
  [/rests on was forgotten|memory is gone|forgotten is gone/, "Das wurde vergessen und kommt nicht zurück."],
  [/deleted since/, "Das wurde inzwischen gelöscht."],
  [/ since\./, "Das wurde inzwischen geändert."],
  // Files
  [/file is empty/, "Die Datei ist leer."],
  [/PNG holds no character card/, "Dieses PNG enthält keine Charakterkarte. Nimm die Originaldatei."],
  [/card has no `name`/, "Die Charakterkarte hat keinen Namen."],
  [/card's texts have more than ([\d,]+)/, "Die Texte der Karte haben zusammen mehr als $1 Zeichen."],
  [/character card|character_book/, "Die Charakterkarte ist beschädigt."],
  [/protected by a password/, "Das Zip hat ein Passwort. Entpacke es und importiere die Datei darin."],
  [/zip holds no/, "Das Zip enthält nichts, was sich importieren lässt."],
  [/packed file is damaged/, "Die gepackte Datei ist beschädigt oder unvollständig."],
  [/not valid JSON at line (\d+)/, "Die Datei ist ab Zeile $1 kein gültiges JSON."],
  [/calendar is cut off/, "Der Kalender ist abgeschnitten."],
  [/calendar is damaged/, "Der Kalender ist beschädigt."],
  [/calendar may hold ([\d,]+)/, "Ein Kalender darf $1 Einträge haben. Exportiere ihn in Teilen."],
  [/archive is incomplete/, "Das Archiv ist unvollständig."],
  [/archive/, "Das Archiv ist beschädigt oder stammt aus einer neueren Version."],
  [/[Ll]ine (\d+) is/, "Zeile $1 lässt sich nicht lesen."],
  [/^(?:Conversation|Entry) (\d+)/, "Gespräch $1 lässt sich nicht lesen."],
  [/(?:at most|larger than) ([\d,]+) MB/, "Das ist größer als $1 MB."],
  [/only its first alarm/, "Ein Termin behält nur seine erste Erinnerung."],
  [/later version of it/, "Die Datei enthält eine neuere Fassung."],
  [/dates? cannot be read|names no day|no start/, "Ein Datum darin lässt sich nicht lesen."],
  [/holds no text/, "Enthält keinen Text."],
  [/switched off in the/, "Ist in der Datei ausgeschaltet."],
  [/system message|hidden/, "Ist eine Systemnachricht oder war ausgeblendet."],
  [/on a branch/, "Gehört zu einer verworfenen Fassung des Gesprächs."],
  [/cancelled/, "Wurde abgesagt."],
];

const BY_CODE = {
  invalid_input: "Diese Eingabe geht nicht.",
  too_large: "Das ist zu groß.",
  not_found: "Das gibt es nicht mehr.",
  conflict: "Das geht gerade nicht, weil sich inzwischen etwas geändert hat.",
  too_many_requests: "Das sind zu viele Anfragen auf einmal. Warte einen Moment.",
  unauthorized: "Du bist nicht mehr angemeldet.",
  forbidden: "Das ist nicht erlaubt.",
  model_unavailable: "Das Modell antwortet nicht.",
  not_ready: "Der Server ist nicht bereit. `novaberg doctor` nennt den Grund.",
  file: "Diese Datei lässt sich nicht lesen. Sie ist beschädigt oder hat kein bekanntes Format.",
  skipped: "Lässt sich hier nicht übernehmen.",
};

export function inGerman(message, code) {
  for (const [pattern, german] of TRANSLATIONS) {
    const found = message.match(pattern);
    if (found) return german.replace("$1", () => found[1].replace(/,(?=\d{3})/g, "."));
  }
  return BY_CODE[code] ?? "Das hat nicht geklappt. Das Protokoll des Servers nennt den Grund.";
}
