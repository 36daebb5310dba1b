"""The shapes of requests and answers. They are the OpenAPI document."""
