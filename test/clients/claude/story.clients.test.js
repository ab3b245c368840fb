import { test } from 'vitest';
import { claude } from '../rigs/claude.js';
import { expectTheStory } from '../story.js';

test('Claude Code keeps to the session', () => expectTheStory(claude));
test('Claude Code keeps to the session with no hook server', () => expectTheStory(claude, { server: false }));
