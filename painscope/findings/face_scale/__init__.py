"""A face's units, level and standing on its species' grimace scale."""
