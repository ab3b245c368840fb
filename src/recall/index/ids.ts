// A passage's id tells its source, its lane and its place there. So a list of ids is enough to rank by what
// is said nearby and in the same conversation, and a source's passages are one range of ids.
import { LANES, type Lane } from '../text/passages.js';

export const IDS_A_LANE = 2 ** 22;
export const IDS_A_SOURCE = IDS_A_LANE * LANES.length;

export function passageId(source: number, lane: Lane, place: number): number {
  return source * IDS_A_SOURCE + LANES.indexOf(lane) * IDS_A_LANE + place;
}

export function sourceOf(id: number): number {
  return Math.floor(id / IDS_A_SOURCE);
}
