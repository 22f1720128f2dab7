"""Takes attention's products out of 8 bits, so that every kind of processor computes the same thing."""

import openvino


def _before_rounding(value: openvino.Output) -> openvino.Output | None:
    """What went into the ONNX QuantizeLinear and DequantizeLinear that made `value`, if they did."""
    node = value.get_node()
    if node.get_type_name() != "Multiply":
        return None
    node = node.input_value(0).get_node()
    while node.get_type_name() in ("Subtract", "Convert"):
        node = node.input_value(0).get_node()
    return node.input_value(0) if node.get_type_name() == "FakeQuantize" else None


def attend_in_float(model: openvino.Model) -> openvino.Model:
    """Feed each product of two 8-bit activations their unrounded values instead. Changes `model`.

    Without VNNI, x86 adds pairs of 8-bit products in 16 bits, which saturate. Weights have 7 bits for that
    reason, but queries and keys use all 8.
    """
    for node in model.get_ops():
        if node.get_type_name() == "MatMul":
            left, right = map(_before_rounding, node.input_values())
            if left is not None and right is not None:
                node.input(0).replace_source_output(left)
                node.input(1).replace_source_output(right)
    return model
