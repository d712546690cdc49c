-- Adds a checkpoint to a cursor and renews it. Only a call with a definition creates the cursor.
-- KEYS: the cursor's hash; its checkpoint slots, scored by row
-- ARGV: row; checkpoint, or "" for none; on creation, definition and time to live
if ARGV[3] then redis.call('HSET', KEYS[1], 'definition', ARGV[3], 'ttl', ARGV[4]) end
local ttl = redis.call('HGET', KEYS[1], 'ttl')
if not ttl then return 0 end
if ARGV[2] ~= '' then
  local slot = redis.call('ZRANGEBYSCORE', KEYS[2], ARGV[1], ARGV[1])[1]
  if not slot then
    -- As checkpointSlot in src/cursors/state-store.ts. The count must be taken here, where writers cannot race.
    local odd, level = redis.call('HINCRBY', KEYS[1], 'saved', 1), 0
    while odd % 2 == 0 do odd, level = odd / 2, level + 1 end
    slot = level * 4 + (odd - 1) / 2 % 4
    redis.call('ZADD', KEYS[2], ARGV[1], slot)
  end
  redis.call('HSET', KEYS[1], slot, ARGV[2])
end
redis.call('PEXPIRE', KEYS[1], ttl)
redis.call('PEXPIRE', KEYS[2], ttl)
return 1
