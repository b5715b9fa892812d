"""The Sources page: adding documents and keeping them current."""
