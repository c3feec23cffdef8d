// An expression: the datetime of `micros` since 1970, or null.
CASE WHEN micros IS NOT NULL THEN datetime('1970-01-01T00:00Z') + duration({microseconds: micros}) END
