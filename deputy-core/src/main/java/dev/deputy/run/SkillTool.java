package dev.deputy.run;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.model.ToolSpec;
import dev.deputy.skill.Skill;
import dev.deputy.tool.Effect;
import dev.deputy.tool.Tool;
import dev.deputy.tool.ToolContext;
import dev.deputy.tool.ToolResult;
import org.jspecify.annotations.Nullable;

/** Loads a skill into the caller's context, or runs it in a subagent. */
record SkillTool(Agent agent) implements Tool<SkillTool.Input>, Children.Delegating {
  record Input(String skill, @Nullable String args) {}

  private static final ToolSpec SPEC =
      ToolSpec.of(
          "Skill",
          "Loads a listed skill's instructions. When one fits the task, load it before you start.",
          Input.class);

  @Override
  public ToolSpec spec() {
    return SPEC;
  }

  @Override
  public Class<Input> input() {
    return Input.class;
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
    if (skill.forks()) {
      return agent.children.resultOf(
          agent.skills.fork(skill, arguments, context.callId(), Children.Delivery.CALL), context);
    }
    agent.skills.load(skill, arguments, context.callId());
    return ToolResult.ok("Loaded " + skill.name() + ". Its instructions are in your context.");
  }

  private Skill skill(Input input) {
    return agent
        .skills
        .find(input.skill)
        .filter(Skill::isForModel)
        .orElseThrow(() -> agent.skills.missing(input.skill, Skill::isForModel));
  }
}
