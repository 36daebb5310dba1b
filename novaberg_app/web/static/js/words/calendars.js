// The German for linked calendars: the page's texts by their English, and the server's messages by their error code.

export const GERMAN = {
};

export const ERRORS = {
};
