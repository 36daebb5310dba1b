"""Facts and people: the chat model restates a message, the verifier checks that, readers judge it, and code stores."""
