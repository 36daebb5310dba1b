// Phones show notifications only through a service worker. This one caches nothing and intercepts no request.

self.addEventListener("notificationclick", (event) => {
  event.notification.close();
  const open = self.clients.matchAll({ type: "window", includeUncontrolled: true });
  event.waitUntil(open.then(([page]) => (page ? page.focus() : self.clients.openWindow("../../"))));
});
