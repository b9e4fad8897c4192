import { type FieldPath, isMap } from '../../contract';

/** Calls `visit` for each text and number in a value, at any depth. The path is valid only during the call. */
export function visitTexts(root: unknown, visit: (text: string, path: FieldPath) => void): void {
  const path: (string | number)[] = [];
  const descend = (key: string | number, member: unknown): void => {
    path.push(key);
    walk(member);
    path.pop();
  };
  const walk = (value: unknown): void => {
    if (Array.isArray(value)) {
      for (let index = 0; index < value.length; index++) descend(index, value[index]);
    } else if (isMap(value)) {
      for (const key of Object.keys(value)) descend(key, value[key]);
    } else if (value !== undefined && value !== null && typeof value !== 'boolean') {
      visit(String(value), path);
    }
  };
  walk(root);
}
