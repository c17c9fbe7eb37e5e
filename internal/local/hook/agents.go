package hook

import "encoding/json"

// An Agent is a coding agent that runs hooks at the start and the end of a turn.
type Agent struct {
	Name   string // as in guard hook NAME
	Title  string
	Signs  []string // the files and folders that show that a repository uses it
	Policy string   // where it reads instructions, if not in AGENTS.md
	Advice string   // what the user must do before it runs the hook

	Settings   string // the JSON file that lists its hooks
	Blank      string // that file without hooks
	Start, End string // the events
	Entry      string // an item of an event's list, with COMMAND for the command

	// sent recognises its events. Other agents load Claude Code's settings too, but do not take the same answers.
	sent     func(event) bool
	proceed  Answer
	sendBack func(feedback string) Answer
	tell     func(message string) Answer // the user
}

// An Answer is what a hook gives back to an agent.
type Answer struct {
	Stdout, Stderr string
	Status         int
}

const groupedEntry = `{"hooks":[{"type":"command","command":"COMMAND","timeout":30}]}`

// Agents are those that guard serves.
var Agents = []Agent{{
	Name: "claude", Title: "Claude Code",
	Signs: []string{".claude", "CLAUDE.md"}, Policy: ".claude/rules/guard.md",
	Settings: ".claude/settings.json", Blank: `{}`, Start: "UserPromptSubmit", End: "Stop", Entry: groupedEntry,
	sendBack: func(feedback string) Answer { return Answer{Stderr: feedback, Status: 2} },
	tell:     systemMessage,
}, {
	Name: "codex", Title: "Codex",
	Signs: []string{".codex"}, Advice: "Codex runs a hook only once its user has trusted it.",
	Settings: ".codex/hooks.json", Blank: `{}`, Start: "UserPromptSubmit", End: "Stop", Entry: groupedEntry,
	sendBack: block,
	tell:     systemMessage,
}, {
	Name: "gemini", Title: "Gemini CLI",
	Signs: []string{".gemini", "GEMINI.md"}, Policy: "GEMINI.md",
	Settings: ".gemini/settings.json", Blank: `{}`, Start: "BeforeAgent", End: "AfterAgent",
	Entry:    `{"hooks":[{"type":"command","command":"COMMAND","timeout":30000}]}`, // in milliseconds
	sent:     func(e event) bool { return e.Name == "BeforeAgent" || e.Name == "AfterAgent" },
	sendBack: block,
	tell:     systemMessage,
}, {
	Name: "cursor", Title: "Cursor",
	Signs:    []string{".cursor", ".cursorrules", ".cursorignore"},
	Settings: ".cursor/hooks.json", Blank: `{"version":1}`, Start: "beforeSubmitPrompt", End: "stop",
	Entry:    `{"command":"COMMAND","timeout":30}`,
	sent:     func(e event) bool { return e.Conversation != "" },
	proceed:  Answer{Stdout: `{"continue":true}` + "\n"},
	sendBack: func(feedback string) Answer { return reply{FollowUp: feedback}.answer() },
	tell:     func(message string) Answer { return Answer{Stderr: message} }, // It has only its log of hooks.
}, {
	Name: "copilot", Title: "Copilot",
	Signs: []string{
		".github/copilot-instructions.md", ".github/copilot", ".github/instructions", ".github/agents", ".github/prompts",
		".github/hooks", ".github/workflows/copilot-setup-steps.yml",
	},
	Settings: ".github/hooks/guard.json", Blank: `{"version":1}`, Start: "userPromptSubmitted", End: "agentStop",
	Entry:    `{"type":"command","bash":"COMMAND","powershell":"COMMAND","timeoutSec":30}`,
	sent:     func(e event) bool { return e.Time != nil || e.CamelSession != "" || e.StopReason != "" },
	sendBack: block, // To Copilot, status 2 is only a warning.
	tell: func(message string) Answer { // Its terminal shows progress, and its editor a system message.
		return reply{Message: message, SystemMessage: message, Type: "progress"}.answer()
	},
}}

// Command returns what the agent's settings must run.
func (a Agent) Command() string { return "guard hook " + a.Name }

func block(feedback string) Answer { return reply{Decision: "block", Reason: feedback}.answer() }

func systemMessage(message string) Answer { return reply{SystemMessage: message}.answer() }

// A reply is an answer in JSON, with the fields of every agent.
type reply struct {
	Decision      string `json:"decision,omitempty"`
	Reason        string `json:"reason,omitempty"`
	FollowUp      string `json:"followup_message,omitempty"`
	Message       string `json:"message,omitempty"`
	SystemMessage string `json:"systemMessage,omitempty"`
	Type          string `json:"type,omitempty"`
}

func (r reply) answer() Answer {
	line, _ := json.Marshal(r) // Strings always encode.
	return Answer{Stdout: string(line) + "\n"}
}
