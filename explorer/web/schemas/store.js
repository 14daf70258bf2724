/** The visitor's schemas, in this browser's IndexedDB. Nothing is stored until there is one. */

/** @import { SchemaFiles } from "../payloads/schema.js" */
/** @typedef {SchemaFiles & { key: string, name: string, added: number }} StoredSchema */

const NAME = "wirebook-schemas";

/** @returns {Promise<StoredSchema[]>} The newest first. None if the browser forbids storage. */
export async function recallSchemas() {
  // Opening the database would create it.
  const databases = await indexedDB.databases().catch(() => []);
  if (!databases.some(({ name }) => name === NAME)) return [];
  /** @type {StoredSchema[]} */
  const all = await transact("readonly", (store) => store.getAll());
  return all.sort((one, other) => other.added - one.added);
}

/** @param {StoredSchema} schema */
export function storeSchema(schema) {
  return transact("readwrite", (store) => store.put(schema));
}

/** @param {string} key */
export function forgetSchema(key) {
  return transact("readwrite", (store) => store.delete(key));
}

/**
 * @param {IDBTransactionMode} mode
 * @param {(store: IDBObjectStore) => IDBRequest} act
 * @returns {Promise<any>}
 */
function transact(mode, act) {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open(NAME);
    opening.onupgradeneeded = () => opening.result.createObjectStore(NAME, { keyPath: "key" });
    opening.onerror = () => reject(opening.error);
    opening.onsuccess = () => {
      const transaction = opening.result.transaction(NAME, mode);
      const request = act(transaction.objectStore(NAME));
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = () => reject(transaction.error);
      opening.result.close();
    };
  });
}
