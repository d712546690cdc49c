-- Renews a cursor, and returns its definition (if asked for) and the furthest checkpoint at or before a row.
-- KEYS: the cursor's hash; its checkpoint slots, scored by row
-- ARGV: row; "1" for the definition
local ttl = redis.call('HGET', KEYS[1], 'ttl')
if not ttl then return false end
redis.call('PEXPIRE', KEYS[1], ttl)
redis.call('PEXPIRE', KEYS[2], ttl)
local slot = redis.call('ZREVRANGEBYSCORE', KEYS[2], ARGV[1], '-inf', 'LIMIT', 0, 1)[1]
return {
  ARGV[2] == '1' and redis.call('HGET', KEYS[1], 'definition'),
  slot and redis.call('HGET', KEYS[1], slot) or false,
}
