// These files export the library's functions and nothing else.
export * from './entry/operations/agents.js';
export * from './entry/operations/changes.js';
export * from './entry/operations/commits.js';
export * from './entry/operations/insight.js';
export * from './entry/operations/library.js';
export * from './entry/operations/lifecycle.js';
export * from './entry/operations/next.js';
export * from './entry/operations/recall.js';
export * from './entry/operations/recorders.js';
export * from './entry/operations/repair.js';
export * from './entry/operations/sessions.js';
export * from './entry/operations/setup.js';
export * from './entry/operations/sinks.js';
export * from './entry/operations/status.js';
export * from './entry/operations/statusline.js';
export * from './entry/operations/writes.js';
export { type ErrorCode, GuardError } from './lib/errors.js';

// Every type that those functions take or return.

export type { GuardOptions } from './agents/guard.js';
export type { Actor, AgentPresence, AgentState } from './agents/identity.js';
export type { CommitOptions, CommitResult } from './changes/commit/commit.js';
export type { DiffOptions, DiffResult } from './changes/commit/diff.js';
export type { CommitConflict, DiffFile } from './changes/commit/draft.js';
export type { Diffstat } from './changes/diffstat.js';
export type { ForgetChangesOptions, UndoConflict, UndoOptions, UndoResult } from './changes/operations.js';
export type {
  BlamedLine,
  BlameOptions,
  ChangedFile,
  ChangesOptions,
  ListedChange,
} from './changes/queries.js';
export type { Certainty } from './changes/rules/change.js';
export type { LostFile } from './changes/store/losses.js';
export type { ForgottenFiles } from './changes/upkeep.js';
export type { ObservedApproval, Whose } from './changes/whose.js';
export type { ClaimOptions } from './claims/operations.js';
export type { Claim } from './claims/rules.js';
export type { SummaryAgent, SummaryTurn, WorkSummary } from './continuity/summary.js';
export type { AcpOptions } from './entry/acp/run.js';
export type {
  AgentSdkAnswer,
  AgentSdkHookGroup,
  AgentSdkHooks,
  AgentSdkOptions,
  AgentSdkQuery,
  GuardedOptions,
} from './entry/agent-sdk/types.js';
export type { Guard } from './entry/define.js';
export type { ConversationRef } from './entry/operations/recording.js';
export type { ForgetReport } from './forget/erase.js';
export type { ForgetOptions, ForgetTarget } from './forget/operations.js';
export type { Handoff } from './handoff/document.js';
export type { NextOptions, Transition } from './handoff/next.js';
export type { NextChoices, NextPlan, Promotion } from './handoff/plan.js';
export type { Conversation, ConversationSummary } from './history/conversations.js';
export type {
  ConversationInfo,
  Damage,
  Message,
  MessageKind,
  NewMessage,
  Role,
} from './history/journal/types.js';
export type { FollowScope, HistoryScope, SearchHit } from './history/queries.js';
export type { Approval } from './history/sinks/approval.js';
export type { SinkReport } from './history/sinks/flush.js';
export type { SinkStatus } from './history/sinks/operations.js';
export type { SyncReport, SyncResult, WatchOptions } from './history/sync.js';
export type { AgentIdentity } from './hosts/hook-event.js';
export type { Scope } from './hosts/host.js';
export type { Advice } from './insight/advice.js';
export type { WiringProblem } from './insight/check-wiring.js';
export type { SessionFigures, Spread, Stats } from './insight/figures.js';
export type { Report, ReportOptions } from './insight/report/write.js';
export type { StatsOptions } from './insight/stats.js';
export type { AgentStatus, Status } from './insight/status.js';
export type { InstallFinding } from './install/checks/installed-files.js';
export type { HostOffer } from './install/choose-hosts.js';
export type {
  InitOptions,
  InitReport,
  InstallChange,
  InstallReport,
  UninstallOptions,
  UninstallReport,
} from './install/operations.js';
export type { LeftAlone } from './install/plan.js';
export type { PrivateData } from './install/private-data.js';
export type { Environment } from './lib/environment.js';
export type { ErrorDetails } from './lib/errors.js';
export type { JsonObject } from './lib/json.js';
export type { Todo } from './lib/todos.js';
export type { Activation, Approver, ConsentQuestion } from './lifecycle/activation.js';
export type { UnfiledConversation } from './lifecycle/adoption.js';
export type { ArchiveOptions } from './lifecycle/archive.js';
export type { Closeout, CloseoutOptions } from './lifecycle/closeout.js';
export type { AbsenceApprover, Ended } from './lifecycle/ending.js';
export type { Pause, PauseOptions } from './lifecycle/pause.js';
export type { StartOptions } from './lifecycle/start.js';
export type { DestroyedWork } from './protect/unrestored.js';
export type { RecallOptions } from './recall/recall.js';
export type { HitKind, RecallHit, RecallResult } from './recall/types.js';
export type { Finding } from './repair/findings.js';
export type { Fix, FixOptions, KeepQuestion } from './repair/fix.js';
export type { Repair } from './repair/fix-plan.js';
export type { Merge, MergeOptions, MergeQuestion } from './repair/merge.js';
export type { Restoration, RestoreOptions } from './repair/restore.js';
export type { Copy } from './repair/restore-compare.js';
export type { EventType, SessionEvent } from './sessions/event-types.js';
export type { EventLog } from './sessions/events.js';
export type { SessionOutcome } from './sessions/outcome.js';
export type { ListOptions, SessionDetails, SessionLog } from './sessions/queries.js';
export type { Problem } from './sessions/scan.js';
export type { Defect, Session, SessionJson, SessionStatus } from './sessions/session.js';
export type { EndReason } from './sessions/transitions.js';
export type { SessionEnvironment } from './sessions/variables.js';
export type { ChildEnding } from './spawn/child-process.js';
export type { Enrolment } from './spawn/environment.js';
export type { ExecOptions, ExecResult } from './spawn/exec.js';
export type { QdrantSinkConfig, SinkConfig } from './workspace/config/sinks.js';
export type { GitPlace } from './workspace/git/place.js';
export type { Notice } from './workspace/store.js';
export type { ExplainOptions, Explanation, ShellExplanation } from './writes/explain.js';
export type { Move } from './writes/merge-session.js';
