package dev.deputy.tools.skill;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.ports.BuiltInTool;
import dev.deputy.ports.SpawnRequest;
import dev.deputy.skill.Skill;
import dev.deputy.tool.Effect;
import dev.deputy.tool.ToolContext;
import dev.deputy.tool.ToolResult;
import dev.deputy.tools.delegation.Reports;
import org.jspecify.annotations.Nullable;

/** Loads a skill into the caller's context, or runs it in a subagent. */
public record SkillTool(Skills skills, Reports reports) implements BuiltInTool<SkillTool.Input> {
  record Input(String skill, @Nullable String args) {}

  private static final Declaration<Input> DECLARATION =
      Declaration.of(
          "Skill",
          "Loads a listed skill's instructions. When one fits the task, load it before you start.",
          Input.class,
          Trait.DELEGATES);

  @Override
  public Declaration<Input> declaration() {
    return DECLARATION;
  }

  /**
   * Its commands and its subagent meet the gates on their own, so loading it counts as changing
   * nothing.
   */
  @Override
  public Effect effect(Input input, ToolContext context) {
    Skill skill = skill(input);
    return skill.isActive()
        ? new Effect.External(skill.name(), true)
        : new Effect.Harmless(skill.name());
  }

  @Override
  public ToolResult run(Input input, ToolContext context) throws InterruptedException {
    Skill skill = skill(input);
    String arguments = requireNonNullElse(input.args, "");
    if (arguments.strip().equals("?")) {
      return ToolResult.ok(skill.description());
    }
    if (skill.forks()) {
      return reports.resultOf(
          skills.fork(skill, arguments, context.callId(), SpawnRequest.Reporting.CALL), context);
    }
    skills.load(skill, arguments, context.callId());
    return ToolResult.ok("Loaded " + skill.name() + ". Its instructions are in your context.");
  }

  private Skill skill(Input input) {
    return skills
        .find(input.skill)
        .filter(Skill::isForModel)
        .orElseThrow(() -> skills.missing(input.skill, Skill::isForModel));
  }
}
