-- Calling the operation.

local PIECE_SECONDS = 3600
local GROWING = { upload = true, create = true, add = true, piece = true }
local READING = { status = true, snapshot = true }
local ON_A_RUN = { upgrade = true, begin = true, seal = true, cancel = true, retry = true, delete = true }

-- A large last argument comes ahead in pieces, and the operation's name is then followed by a
-- token for them and their number.
local name, token, count = ARGV[2]:match('^(%S+) ?(%w*) ?(%d*)$')
local arguments, pieces = { unpack(ARGV, 4) }, prefix .. 'pieces:' .. token

function operations.piece(number, data)
  call('HSET', pieces, number, data)
  call('EXPIRE', pieces, PIECE_SECONDS)
  return 'ok'
end
operations.result_piece = operations.piece

-- Once a script has removed something, Redis lets it go on although it is out of memory. So all
-- that works input off goes on, and a full Redis drains.
if out_of_memory and not (GROWING[name] or READING[name]) then call('DEL', PROBE) end

if count ~= '' then
  local parts = {}
  for number = 1, count do
    parts[number] = call('HGET', pieces, number)
    if not parts[number] then return 'resend' end
  end
  call('DEL', pieces)
  arguments[#arguments + 1] = table.concat(parts)
end

if ON_A_RUN[name] then migrate(arguments[1]) end
return operations[name](unpack(arguments))
