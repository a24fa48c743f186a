-- An event's native id on EventKit was its eventIdentifier, `account:UID`, which copies in two calendars share.
-- Now its calendar's id comes first. The ids of a folder have no colon before the UID, and stay as they are.
UPDATE ids SET native = calendar || ' ' || native
WHERE kind = 'event' AND calendar IS NOT NULL AND substr(native, -length(external) - 1) = ':' || external;
