// Notifications of the operating system, for what arrives while the page is in the background.

const WORKER = "static/js/notification-worker.js";

/** "granted", "denied", "default", or "unavailable" on plain HTTP and in browsers without them. */
export function notificationState() {
  return isSecureContext && "Notification" in window ? Notification.permission : "unavailable";
}

export async function allowNotifications() {
  if ((await Notification.requestPermission()) === "granted") await navigator.serviceWorker?.register(WORKER);
}

/** Tabs that show the same `tag` make one notification between them. */
export async function notify(title, body, tag) {
  if (notificationState() !== "granted") return;
  const options = { body, tag, icon: "static/icon.svg" };
  try {
    new Notification(title, options).onclick = () => window.focus();
  } catch {
    const worker = await navigator.serviceWorker.register(WORKER);
    if (worker.active) await worker.showNotification(title, options);
  }
}
