// An expression: `time` in Unix seconds, or null. A number is taken in the unit that makes it a date before 5000.
// `epochSeconds` would round a time before 1970 up.
CASE WHEN time IS NULL THEN null
     WHEN time IS :: ZONED DATETIME THEN floor(time.epochMillis / 1e3) + time.microsecond / 1e6
     WHEN time IS :: LOCAL DATETIME
     THEN floor(datetime({datetime: time, timezone: 'Z'}).epochMillis / 1e3) + time.microsecond / 1e6
     WHEN time IS :: DATE THEN 1.0 * datetime({date: time, timezone: 'Z'}).epochSeconds
     WHEN -1e11 < time < 1e20
     THEN time / CASE WHEN time < 1e11 THEN 1.0 WHEN time < 1e14 THEN 1e3 WHEN time < 1e17 THEN 1e6 ELSE 1e9 END
END
