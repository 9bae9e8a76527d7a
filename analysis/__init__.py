"""Tables in, tables out: interest models, query clustering and annotation."""
