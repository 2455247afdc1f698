package dev.deputy.provider;

import dev.deputy.base.Text;
import dev.deputy.model.Block;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * The call ids of one request. A history can come from another provider, whose ids this one refuses
 * or which repeat; only those get a stand-in, the same one in every request.
 */
final class CallIds {
  private final Pattern accepted;
  private final Set<String> used = new HashSet<>();
  private final Map<String, String> sentAs = new HashMap<>();

  CallIds(Pattern accepted) {
    this.accepted = accepted;
  }

  String of(Block.Call call) {
    String id = call.id();
    if (!accepted.matcher(id).matches() || used.contains(id)) {
      id = Text.sha256(id + used.size()).substring(0, 9);
    }
    used.add(id);
    sentAs.put(call.id(), id);
    return id;
  }

  String of(Block.Result result) {
    return sentAs.getOrDefault(result.callId(), result.callId());
  }
}
