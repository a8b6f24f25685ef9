// RUN: %hpdlcxx --hpdl-emit %s | FileCheck %s
#pragma hpdl proxy
int current_shot();

// CHECK: int load(int shot = ::hpdl_proxy{{.*}}_current_shot
int load(int shot = current_shot());
int main() { return load(); }
