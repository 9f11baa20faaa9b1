/* tslint:disable */
/* eslint-disable */

export function get_body_limit(path: string): number;

export function handle_message(text: string): void;

/**
 * Returns the response as [`encode_response`] does. `request_id` is passed on to the request's jobs.
 */
export function handle_request(request_id: number, is_post: boolean, path: string, query: string, body?: Uint8Array | number[] | null): Promise<Uint8Array>;

/**
 * Whether closing the tab would lose more than the last ticks, which replay identically.
 */
export function has_unsaved_work(): boolean;

/**
 * Runs about one time slice. Returns the longest delay before the next poll, in milliseconds.
 */
export function poll_lab(): number;

/**
 * Returns the response as [`encode_response`] does.
 */
export function run_job(job_json: string): Uint8Array;

/**
 * Makes the next poll save the world, as when the tab is hidden.
 */
export function schedule_save(): void;

export function set_panic_hook(): void;

/**
 * Opens the first that it can of: the world that `link_query` and `link_body` give, as for `/api/lab/open`;
 * the saved world `world_id`; and the default world.
 */
export function start_lab(link_query?: string | null, link_body?: Uint8Array | number[] | null, world_id?: string | null): Promise<void>;

export type InitInput = RequestInfo | URL | Response | BufferSource | WebAssembly.Module;

export interface InitOutput {
    readonly memory: WebAssembly.Memory;
    readonly get_body_limit: (a: number, b: number) => number;
    readonly handle_message: (a: number, b: number) => void;
    readonly handle_request: (a: number, b: number, c: number, d: number, e: number, f: number, g: number, h: number) => any;
    readonly has_unsaved_work: () => number;
    readonly poll_lab: () => number;
    readonly run_job: (a: number, b: number) => [number, number, number, number];
    readonly schedule_save: () => void;
    readonly set_panic_hook: () => void;
    readonly start_lab: (a: number, b: number, c: number, d: number, e: number, f: number) => any;
    readonly rust_sqlite_wasm_abort: () => void;
    readonly rust_sqlite_wasm_assert_fail: (a: number, b: number, c: number, d: number) => void;
    readonly rust_sqlite_wasm_calloc: (a: number, b: number) => number;
    readonly rust_sqlite_wasm_free: (a: number) => void;
    readonly rust_sqlite_wasm_getentropy: (a: number, b: number) => number;
    readonly rust_sqlite_wasm_localtime: (a: number) => number;
    readonly rust_sqlite_wasm_malloc: (a: number) => number;
    readonly rust_sqlite_wasm_realloc: (a: number, b: number) => number;
    readonly sqlite3_os_end: () => number;
    readonly sqlite3_os_init: () => number;
    readonly rust_zstd_wasm_shim_calloc: (a: number, b: number) => number;
    readonly rust_zstd_wasm_shim_free: (a: number) => void;
    readonly rust_zstd_wasm_shim_malloc: (a: number) => number;
    readonly rust_zstd_wasm_shim_memcmp: (a: number, b: number, c: number) => number;
    readonly rust_zstd_wasm_shim_memcpy: (a: number, b: number, c: number) => number;
    readonly rust_zstd_wasm_shim_memmove: (a: number, b: number, c: number) => number;
    readonly rust_zstd_wasm_shim_memset: (a: number, b: number, c: number) => number;
    readonly rust_zstd_wasm_shim_qsort: (a: number, b: number, c: number, d: number) => void;
    readonly rust_zstd_wasm_shim_realloc: (a: number, b: number) => number;
    readonly wasm_bindgen_6eafe339d27705be___convert__closures_____invoke___js_sys_32bea35a077e86b6___Function_fn_wasm_bindgen_6eafe339d27705be___JsValue_____wasm_bindgen_6eafe339d27705be___sys__Undefined___js_sys_32bea35a077e86b6___Function_fn_wasm_bindgen_6eafe339d27705be___JsValue_____wasm_bindgen_6eafe339d27705be___sys__Undefined_______true_: (a: number, b: number, c: any, d: any) => void;
    readonly wasm_bindgen_6eafe339d27705be___convert__closures_____invoke___wasm_bindgen_6eafe339d27705be___JsValue__core_6a51abefd5362b2___result__Result_____wasm_bindgen_6eafe339d27705be___JsError___true_: (a: number, b: number, c: any) => [number, number];
    readonly __wbindgen_malloc: (a: number, b: number) => number;
    readonly __wbindgen_realloc: (a: number, b: number, c: number, d: number) => number;
    readonly __wbindgen_free: (a: number, b: number, c: number) => void;
    readonly __wbindgen_exn_store: (a: number) => void;
    readonly __externref_table_alloc: () => number;
    readonly __wbindgen_externrefs: WebAssembly.Table;
    readonly __wbindgen_destroy_closure: (a: number, b: number) => void;
    readonly __externref_table_dealloc: (a: number) => void;
    readonly __wbindgen_start: () => void;
}

export type SyncInitInput = BufferSource | WebAssembly.Module;

/**
 * Instantiates the given `module`, which can either be bytes or
 * a precompiled `WebAssembly.Module`.
 *
 * @param {{ module: SyncInitInput }} module - Passing `SyncInitInput` directly is deprecated.
 *
 * @returns {InitOutput}
 */
export function initSync(module: { module: SyncInitInput } | SyncInitInput): InitOutput;

/**
 * If `module_or_path` is {RequestInfo} or {URL}, makes a request and
 * for everything else, calls `WebAssembly.instantiate` directly.
 *
 * @param {{ module_or_path: InitInput | Promise<InitInput> }} module_or_path - Passing `InitInput` directly is deprecated.
 *
 * @returns {Promise<InitOutput>}
 */
export default function __wbg_init (module_or_path: { module_or_path: InitInput | Promise<InitInput> } | InitInput | Promise<InitInput>): Promise<InitOutput>;
