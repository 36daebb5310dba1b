"""The page in a browser, as one user."""

from playwright.sync_api import expect

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}


class Tab:
    """A Playwright page, with the steps that many tests take."""

    def __init__(self, page):
        self.page = page
        self.box = page.locator(".composer textarea")
        self.dialog = page.get_by_role("dialog")
        self.replies = page.locator(".from-assistant:not(.answering)")
        self.messages = page.locator(".from-user .words")

    def __getattr__(self, name):
        return getattr(self.page, name)

    def go(self, view):
        self.page.locator(f"nav a[href='#{view}']").click()
        expect(self.page.locator("nav [aria-current=page]")).to_have_attribute("href", f"#{view}")

    def button(self, name):
        """In the open dialog, if there is one."""
        within = self.dialog if self.dialog.count() else self.page
        return within.get_by_role("button", name=name, exact=True)

    def send(self, message):
        self.box.fill(message)
        self.page.locator("button.send").click()

    def say(self, message):
        """Send, and wait for the stored reply."""
        self.box.fill(message)
        expect(self.page.locator("button.send")).to_be_enabled()
        before = self.replies.count()
        self.send(message)
        expect(self.replies).to_have_count(before + 1)
        return self.replies.last

    def submit(self, label="Save", /, **fields):
        """Fill in the open dialog by the names of its fields, and wait until it has closed."""
        for name, value in fields.items():
            field = self.dialog.locator(f"[name={name}]")
            is_select = field.evaluate("field => field.matches('select')")
            field.select_option(value) if is_select else field.fill(value)
        self.dialog.get_by_role("button", name=label, exact=True).click()
        expect(self.dialog).to_have_count(0)
