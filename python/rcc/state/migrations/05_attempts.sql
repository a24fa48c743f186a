-- What was just handed to Messages or Fantastical. For a message, `mark` is chat.db's newest row before it.
CREATE TABLE attempts (
    checksum INTEGER PRIMARY KEY,
    expires INTEGER NOT NULL,
    mark INTEGER NOT NULL
);
