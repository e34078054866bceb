apiVersion: v2
name: wrong-indent
description: The template indents the rule too little, so it lands beside affinity.
version: 0.1.0
