// Notifications of the operating system: from the open page, or by Web Push while it is closed.

import { ApiError, get, post } from "./api.js";
import { t } from "./language.js";

const WORKER = "service-worker.js";

/** "granted", "denied", "default", or "unavailable" on plain HTTP and in browsers without them. */
export function notificationState() {
  return isSecureContext && "Notification" in window ? Notification.permission : "unavailable";
}

export const canPush = () => isSecureContext && "PushManager" in window;

export async function allowNotifications() {
  if ((await Notification.requestPermission()) === "granted") await navigator.serviceWorker?.register(WORKER);
}

/** Subscribe this browser, and tell the server where to reach it. */
export async function startPush(name) {
  await allowNotifications();
  if (notificationState() !== "granted") throw refusal(t("Blocked in this browser's settings for the site."));
  const [{ public_key }, worker] = await Promise.all([get("/channels/setup"), navigator.serviceWorker.ready]);
  await stopPush();
  const subscription = await worker.pushManager
    .subscribe({ userVisibleOnly: true, applicationServerKey: public_key })
    .catch(() => Promise.reject(refusal(t("This browser could not reach its push service."))));
  await post("/channels", { kind: "webpush", name, subscription });
}

export async function stopPush() {
  await (await subscription())?.unsubscribe();
}

/** Tabs that show the same `tag` make one notification between them. A push brings its own, with buttons. */
export async function notify(title, body, tag) {
  if (notificationState() !== "granted" || (await subscription())) return;
  const options = { body, tag, icon: "static/icon-192.png" };
  try {
    new Notification(title, options).onclick = () => window.focus();
  } catch {
    const worker = await navigator.serviceWorker.register(WORKER);
    if (worker.active) await worker.showNotification(title, options);
  }
}

async function subscription() {
  return (await navigator.serviceWorker?.getRegistration())?.pushManager?.getSubscription();
}

const refusal = (message) => new ApiError(0, { code: "push", message });
