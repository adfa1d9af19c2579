-- A Neovim plugin that speaks JSON-RPC on cursord's socket. Copy it to ~/.config/nvim/plugin/cursord.lua.
--
--   :Cursord QUESTION         ask; the answer streams into a split, and the model can read the current buffer
--   :CursordAttach SESSION    follow a session that another program started, and serve its tool calls
--   :CursordCancel            end the running turn

local uv = vim.uv or vim.loop

local TOOL = {
  name = "current_buffer",
  description = "The text that the user is editing, with unsaved changes.",
  inputSchema = { type = "object" },
  readOnly = true,
}

local pipe, output, source
local session = "nvim-" .. os.time() .. "-" .. uv.os_getpid()
local waiting, last_id = {}, 0
local pieces = {} -- What the output buffer shows, kept so that text can be withdrawn.

local function socket_path()
  local mac = uv.os_uname().sysname == "Darwin"
  local state = vim.env.XDG_STATE_HOME or vim.env.HOME .. (mac and "/Library/Application Support" or "/.local/state")
  return vim.env.CURSORD_SOCKET or (vim.env.CURSORD_HOME or state .. "/cursord") .. "/cursord.sock"
end

local function complain(message)
  vim.notify("cursord: " .. message, vim.log.levels.ERROR)
end

local function request(method, params, on_result)
  last_id = last_id + 1
  waiting[last_id] = on_result
  pipe:write(vim.json.encode({ jsonrpc = "2.0", id = last_id, method = method, params = params }) .. "\n")
end

local function write(text)
  if vim.api.nvim_buf_is_loaded(output) then
    local last = vim.api.nvim_buf_get_lines(output, -2, -1, true)[1]
    vim.api.nvim_buf_set_lines(output, -2, -1, true, vim.split(last .. text, "\n", { plain = true }))
  end
end

local function show(text, answer_seq)
  table.insert(pieces, { text = text, seq = answer_seq })
  write(text)
end

local function withdraw(from_seq)
  pieces = vim.tbl_filter(function(piece) return not piece.seq or piece.seq < from_seq end, pieces)
  if vim.api.nvim_buf_is_loaded(output) then
    vim.api.nvim_buf_set_lines(output, 0, -1, true, {})
    write(table.concat(vim.tbl_map(function(piece) return piece.text end, pieces)))
  end
end

local function serve(call_session, call)
  local result = { session = call_session, callId = call.id }
  if call.name == TOOL.name and vim.api.nvim_buf_is_loaded(source) then
    result.text = table.concat(vim.api.nvim_buf_get_lines(source, 0, -1, true), "\n")
  else
    result.text, result.isError = "Neovim cannot serve " .. call.name .. ".", true
  end
  request("SubmitToolResult", result)
end

local function on_event(event)
  if event.toolCall and event.toolCall.execute then
    serve(event.session, event.toolCall)
  elseif event.interaction and event.interaction.execute then
    request("Answer", { session = event.session, callId = event.interaction.id, approved = false })
  elseif event.session ~= session then
    return
  elseif event.turnStarted then
    show("> " .. (event.turnStarted.text or "") .. "\n\n")
  elseif event.text then
    show(event.text.text, event.seq)
  elseif event.retracted then
    withdraw(event.retracted.fromSeq)
  elseif event.turnEnded then
    local ended = event.turnEnded
    show(ended.status == "COMPLETED" and "\n\n" or "\n\n[" .. (ended.error and ended.error.message or "Cancelled.") .. "]\n\n")
    vim.cmd("doautocmd <nomodeline> User CursordTurnEnded")
  end
end

local function on_message(message)
  if message.method == "event" then
    return on_event(message.params)
  end
  local on_result = waiting[message.id]
  waiting[message.id] = nil
  if message.error then
    complain(message.error.message)
  elseif on_result then
    on_result(message.result)
  end
end

local function read_messages()
  local partial = ""
  pipe:read_start(vim.schedule_wrap(function(_, data)
    if not data then
      pipe:close()
      pipe = nil
      return complain("the daemon hung up. `:CursordAttach " .. session .. "` carries on.")
    end
    local lines = vim.split(partial .. data, "\n", { plain = true })
    partial = table.remove(lines)
    for _, line in ipairs(lines) do
      on_message(vim.json.decode(line))
    end
  end))
end

local function connected(proceed)
  if pipe then
    return proceed()
  end
  local fresh = uv.new_pipe()
  fresh:connect(socket_path(), vim.schedule_wrap(function(failure)
    if failure then
      fresh:close()
      return complain("nothing listens on " .. socket_path() .. ". Run `cursord restart` or `cursord service install`.")
    end
    pipe = fresh
    read_messages()
    proceed()
  end))
end

local function open_output()
  local window, current = vim.api.nvim_get_current_win(), vim.api.nvim_get_current_buf()
  source = current ~= output and current or source
  if not (output and vim.api.nvim_buf_is_loaded(output)) then
    output = vim.api.nvim_create_buf(false, true)
    vim.bo[output].filetype = "markdown"
  end
  if vim.fn.bufwinid(output) == -1 then
    vim.cmd("botright vertical sbuffer " .. output)
    vim.api.nvim_set_current_win(window)
  end
end

local attach_id
local function attach(name, after_seq)
  if attach_id then
    request("$/cancelRequest", { id = attach_id })
  end
  session = name
  request("Attach", { session = name, afterSeq = after_seq, runTools = true })
  attach_id = last_id
end

vim.api.nvim_create_user_command("Cursord", function(command)
  open_output()
  connected(function()
    local turn = { session = session, text = command.args, cwd = uv.cwd(), host = "nvim", tools = { TOOL } }
    request("StartTurn", turn, function(started) attach(started.session, started.seq - 1) end)
  end)
end, { nargs = "+" })

vim.api.nvim_create_user_command("CursordAttach", function(command)
  open_output()
  pieces = {}
  withdraw(0)
  connected(function()
    request("GetSession", { session = command.args }, function(found) attach(found.session, (found.turnSeq or 1) - 1) end)
  end)
end, { nargs = 1 })

vim.api.nvim_create_user_command("CursordCancel", function()
  connected(function() request("CancelTurn", { session = session }) end)
end, {})
