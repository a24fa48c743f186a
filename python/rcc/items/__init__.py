"""From a store's records to what callers see and name: calendars, ids, locators, versions, rows."""
