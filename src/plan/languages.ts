// What plans in other languages call their parts: Spanish, Portuguese, French, German, Russian, Vietnamese, Indonesian,
// Chinese, Japanese and Korean. Numbered steps look just like numbered options or checks, so their form does not always
// tell. What does hold in any language is in formats/prose.ts.

/** A pattern that matches any of the patterns in `lines`, which are separated by commas. */
const anyOf = (...lines: string[]) => `(?:${lines.join(", ").replaceAll(", ", "|")})`;

/** The words for "step" or "task" that come before a number, as in `Paso 2`. */
export const STEP = anyOf(
  "paso, passo, etapa, tarea, tarefa, étape, tâche, schritt, aufgabe, шаг, задача",
  "步骤, 步驟, 任务, 任務, 修复, 改动, ステップ, タスク, 단계",
);
/** The same for "phase". */
export const PHASE = anyOf("fase, этап, фаза, 阶段, 階段, フェーズ");
/** The word "plan" itself. */
export const PLAN = /\bplan[os]?\b|план|计划|計[画畫劃]|方案|계획|kế hoạch|rencana/iu;
/** And "progress". */
export const PROGRESS = /progres|fortschritt|прогресс|tiến độ|进度|進[度捗]|진행/iu;
/** The words that call work finished. */
export const FINISHED = anyOf(
  "(?:complet|implement|termin|finaliz)ad[oa], conclu[ií]d[oa], hech[oa], feit[oa], terminée?, erledigt, abgeschlossen",
  "umgesetzt, готово, (?:выполн|заверш|реализов)[еёа]н[оа]?, hoàn thành, selesai, 已经?(?:完成|实现|实施|解决|修复), 完成, 完了, 완료",
);
/** The word "status". */
export const STATE = anyOf("statut, estado, статус, trạng thái, [状狀][态態], 상태");
/** A phase or step whose number comes first or is no digit: `第一阶段`, `阶段二`, `3단계`. */
export const COUNTED_PART =
  /^\P{L}*(?:第 ?[\d一二三四五六七八九十]+ ?(?:[阶階]段|步)|[阶階]段[一二三四五六七八九十]|\d단계)/u;

/** "Implementation" in many languages, such as `implementación`, `implementacja` or `implementasi`, but not in English. */
const IMPLEMENTATION = anyOf(
  "implement(?:a[cçsz]|atie|ier)\\p{L}*, implémentation, mise en (?:œ|oe)uvre, umsetzung\\p{L}*, реал[иі]зац\\p{L}+, triển khai",
);
/** "Implement", "change" and "step" in Chinese, Japanese and Korean. */
const WORK = anyOf(
  "实施, 实现, 修复, 开发, 执行, 修改, 改动, 改造, 改进, 变更, 步骤, 實作, 實施, 步驟",
  "実装, 変更, 手順, 구현, 변경, 수정, 작업",
);

/**
 * A heading whose first words are one of `starts`, or that is one of `ends` after up to three characters. Chinese,
 * Japanese and Korean put the main word last: `后端改动` is "changes to the backend". A longer one is the title of a step.
 */
function heading({ starts, ends }: { starts: string[]; ends: string[] }): RegExp {
  return new RegExp(String.raw`^${anyOf(...starts)}(?!\p{L})|^[^(（]{0,3}${anyOf(...ends)}(?:$| ?[(（])`, "u");
}

/** For some of the zones of zones.ts, the headings that open it. The first that matches counts: `测试步骤` are checks. */
export const HEADINGS = {
  excluded: heading({
    starts: ["riesgos, riscos, risques, risiken, риски, fuera de, fora d[eo], hors"],
    ends: ["风险.*, 風險.*, リスク.*, 리스크.*, ^本?次?[不非].*, 不需要.*, 不做.*"],
  }),
  checks: heading({
    starts: ["v[eé]rifi[ck]a(?:ción|ção|tions?|si), pruebas, testes, crit[eé]rios, critères, проверка, тестирование"],
    ends: ["(?:验证|驗證|验收|驗收|测试|測試|成功|検証|テスト|검증|테스트).{0,5}"],
  }),
  notes: heading({
    starts: ["context[eo], konte(?:xt|ks), контекст, notas, objetivos?, objectifs?, цел[ьи], ziele?"],
    ends: [
      "(?:背景|目标|目標|概述|概要|问题|問題|现状|注意|배경|목표|개요).{0,5}, (?:当前|现有|현재).*, .{0,5}决策, 总结, 效果, 分析",
    ],
  }),
  order: heading({
    starts: ["orde[nm], ordre, [a-z]*reihenfolge, порядок, thứ tự, urutan"],
    ends: ["[^(（]{0,20}(?:顺序|順序|优先级|순서|우선순위)"],
  }),
  tasks: heading({
    starts: ["tareas, tarefas, tâches, aufgaben, задачи"],
    ends: ["(?:任务|任務|待办|タスク)(?:列表|清单|分解|事项|一覧)?, 작업 목록"],
  }),
  files: heading({
    starts: ["archivos, arquivos, fichiers, dateien, файлы"],
    ends: ["[^(（]{0,20}(?:文件(?:清单|列表)?|ファイル|파일)"],
  }),
  work: heading({
    starts: [
      `(?:(?:plano?|план|kế hoạch|rencana) (?:de |d['’])?)?${IMPLEMENTATION}`,
      "pas+os, etapas, fases, étapes, schritte, шаги, кроки, этапы, langkah, các bước",
      "cambios, mudanças, alterações, modifications, changements, änderungen, изменения",
    ],
    ends: [`[^(（]{0,4}${WORK} ?(?:计划|計畫|方案|内容|清单|列表|計画|ステップ|단계|계획|사항|항목|내용)?`],
  }),
};
