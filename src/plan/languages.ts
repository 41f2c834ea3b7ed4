// What plans in other languages call their parts: Spanish, Portuguese, French, German, Russian, Chinese, Japanese and
// Korean. It takes a list of words, because numbered steps look just like numbered options or checks.

/** A pattern that matches any of the patterns in `lines`, which are separated by commas. */
const anyOf = (...lines: string[]) => `(?:${lines.join(", ").replaceAll(", ", "|")})`;

/** The words for "step" or "task" that come before a number, as in `Paso 2`. */
export const STEP = anyOf(
  "paso, passo, etapa, tarea, tarefa, étape, tâche, schritt, aufgabe, шаг, задача",
  "步骤, 步驟, 任务, 任務, 修复, 改动, ステップ, タスク, 단계",
);
/** The same for "phase". */
export const PHASE = anyOf("fase, этап, фаза, 阶段, 階段, フェーズ");
/** A phase or step whose number comes first or is no digit: `第一阶段`, `阶段二`, `3단계`. */
export const COUNTED_PART =
  /^\P{L}*(?:第 ?[\d一二三四五六七八九十]+ ?(?:[阶階]段|步)|[阶階]段[一二三四五六七八九十]|\d단계)/u;

/** A whole heading, which may have a note in brackets. */
const heading = (...lines: string[]) => new RegExp(`^${anyOf(...lines)}(?:$| ?[(（])`);

/** The headings that open some of the zones of zones.ts. */
export const HEADINGS = {
  work: heading(
    "(?:plano? de |pas+os de )?implementa(?:ción|ção), pas+os, tareas, tarefas, etapas, fases, cambios, mudanças, alterações",
    "(?:plan d['’]|étapes d['’])?implémentation, mise en (?:œ|oe)uvre, étapes, tâches, modifications, changements",
    "umsetzung, implementierung, schritte, aufgaben, änderungen",
    "(?:план |шаги |этапы |кроки )?реал[иі]зац..?, шаги, задачи, изменения",
    "(?:具体|详细)?(?:实施|实现|修复|开发|执行|修改|改动|實作|實施)(?:步骤|步驟|计划|計畫|方案)?, 步骤, 步驟, (?:具体)?(?:改动|修改|变更)(?:内容|清单)?, 任务(?:列表)?, 実装(?:手順|計画|ステップ)?, タスク, 変更内容",
    "구현(?: 단계| 계획)?, 작업(?: 항목)?, 변경 사항",
  ),
  order: heading("orde[nm] de .+, ordre d.+, (?:实施|实现|执行)顺序, 実装順序, 구현 순서"),
  checks: heading(
    "verifica(?:ción|ção), pruebas, testes, criterios de aceptación, critérios de aceitação, vérifications?",
    "verifikation, проверка, 验证.*, 验收.*, 测试.*, 成功.*, 検証, テスト, 검증, 테스트",
  ),
  notes: heading(
    "contexto, contexte, kontext, контекст, 背景.*, 目标, 概述, 问题.*, 注意事项, 배경, notas, riesgos, riscos, risques, risiken, риски, 风险.*, リスク",
  ),
};
