-- Adds a checkpoint to a cursor and renews it. Only a call with a definition creates the cursor.
-- KEYS: the cursor's hash; its checkpoint slots, scored by row
-- ARGV: row; step; checkpoint, or "" for none; on creation, definition and time to live
if ARGV[4] then redis.call('HSET', KEYS[1], 'definition', ARGV[4], 'ttl', ARGV[5]) end
local ttl = ARGV[5] or redis.call('HGET', KEYS[1], 'ttl')
if not ttl then return 0 end

-- As in src/cursors/state-store.ts. The count must be taken here, where writers cannot race.
local function newSlot()
  if ARGV[1] == '0' then return -1 end
  local odd, level = redis.call('HINCRBY', KEYS[1], 'saved', 1), 0
  while odd % 2 == 0 do odd, level = odd / 2, level + 1 end
  return level * 4 + (odd - 1) / 2 % 4
end

if ARGV[3] ~= '' then
  local slot = redis.call('ZRANGEBYSCORE', KEYS[2], ARGV[1], ARGV[1])[1]
  if not slot or tonumber(redis.call('HGET', KEYS[1], 'step' .. slot) or 0) <= tonumber(ARGV[2]) then
    slot = slot or newSlot()
    redis.call('ZADD', KEYS[2], ARGV[1], slot)
    redis.call('HSET', KEYS[1], slot, ARGV[3], 'step' .. slot, ARGV[2])
  end
end
redis.call('PEXPIRE', KEYS[1], ttl)
if ARGV[3] ~= '' or not ARGV[4] then redis.call('PEXPIRE', KEYS[2], ttl) end
return 1
