// The part of the Claude Agent SDK's types that the guard uses, restated so that the SDK is no dependency.

/** The SDK's `Options`, as far as the guard reads them. */
export interface AgentSdkOptions {
  cwd?: string;
  env?: Record<string, string | undefined>;
  hooks?: object;
  resume?: string;
  continue?: boolean;
  abortController?: AbortController;
}

export interface AgentSdkAnswer {
  systemMessage?: string;
}

export interface AgentSdkHookGroup {
  matcher?: string;
  hooks: ((input: object) => Promise<AgentSdkAnswer>)[];
  timeout?: number;
}

/** The given options, with the guard's hooks after the caller's and its variables added. */
export type GuardedOptions<Options> = Omit<Options, 'env' | 'hooks'> & {
  env: Record<string, string | undefined>;
  hooks: Record<string, AgentSdkHookGroup[]>;
};

export interface AgentSdkHooks<Options = AgentSdkOptions> {
  /** For one call of the SDK's `query`. */
  options: GuardedOptions<Options>;
  /** Records the last of the conversation and frees the agent's claims. It never rejects, and may be called again. */
  end(): Promise<void>;
}

/** The SDK's `query`. */
export type AgentSdkQuery = (parameters: never) => AsyncIterable<unknown>;
